#include "core/base/iso8601.h"

static bool take(struct slice *text, char expected) {
    bool matches = text->size && text->data[0] == expected;
    *text = slice_after(*text, matches);
    return matches;
}

static bool take_number(struct slice *text, size_t digits, int lowest, int highest, int *number) {
    *number = 0;
    for (size_t i = 0; i < digits; i++) {
        if (i == text->size || text->data[i] < '0' || text->data[i] > '9') {
            return false;
        }
        *number = *number * 10 + (text->data[i] - '0');
    }
    *text = slice_after(*text, digits);
    return *number >= lowest && *number <= highest;
}

static int64_t days_since_1970(int year, int month, int day) {
    enum { DAYS_BEFORE_1970 = 719469 };
    /* Counting from March puts the leap day at the end of the year. */
    int64_t years = year - (month < 3);
    int months = (month + 9) % 12;
    return years * 365 + years / 4 - years / 100 + years / 400 + (months * 153 + 2) / 5 + day -
           DAYS_BEFORE_1970;
}

static bool take_zone(struct slice *text, int *minutes_east) {
    int sign = take(text, '+') ? 1 : take(text, '-') ? -1 : 0;
    int hours = 0;
    int minutes = 0;
    if (sign == 0 ? !take(text, 'Z') : !take_number(text, 2, 0, 23, &hours)) {
        return false;
    }
    if (sign != 0 && text->size) {
        take(text, ':');
        if (!take_number(text, 2, 0, 59, &minutes)) {
            return false;
        }
    }
    *minutes_east = sign * (hours * 60 + minutes);
    return text->size == 0;
}

static int take_microseconds(struct slice *text) {
    int microseconds = 0;
    for (int digit, worth = 100000; take_number(text, 1, 0, 9, &digit); worth /= 10) {
        microseconds += digit * worth;
    }
    return microseconds;
}

bool iso8601_read(struct slice text, int64_t *unix_us) {
    int year, month, day, hour, minute, minutes_east;
    int second = 0;
    if (!take_number(&text, 4, 1, 9999, &year) || !take(&text, '-') ||
        !take_number(&text, 2, 1, 12, &month) || !take(&text, '-') ||
        !take_number(&text, 2, 1, 31, &day) || !take(&text, 'T') ||
        !take_number(&text, 2, 0, 23, &hour) || !take(&text, ':') ||
        !take_number(&text, 2, 0, 59, &minute) ||
        (take(&text, ':') && !take_number(&text, 2, 0, 60, &second))) {
        return false;
    }
    int microseconds = take(&text, '.') ? take_microseconds(&text) : 0;
    if (!take_zone(&text, &minutes_east)) {
        return false;
    }
    int64_t minutes = (days_since_1970(year, month, day) * 24 + hour) * 60 + minute - minutes_east;
    *unix_us = (minutes * 60 + second) * 1000000 + microseconds;
    return true;
}

int64_t iso8601_unix_ms(struct slice text) {
    int64_t unix_us = 0;
    return iso8601_read(text, &unix_us) && unix_us > 0 ? unix_us / 1000000 * 1000 : 0;
}
