"""The core calls no I/O or clock function and has no mutable globals, as its object code shows."""
import re
import unittest

from installing import BUILD, run, scratch_folder, symbols, unless_sanitized

LIBRARY = BUILD / "core/libagui-validate.a"

# Functions that work on memory alone. Add one only if that is true of it.
ALLOWED = re.compile("|".join("""
    malloc calloc realloc free
    bcmp mem(chr|cmp|cpy|mem|move|set) stpcpy
    strn?(casecmp|cat|cmp|cpy|dup|len) strr?chr strc?spn strpbrk str(case)?str
    (__isoc23_)?strto(d|u?ll?) v?sn?printf v?asprintf qsort bsearch
    __ctype_(b|tolower|toupper)_loc __errno_location
    ceil fabs floor fmax fmin fmod round trunc
    pthread_mutex_(init|destroy|lock|unlock)
    inflate(End|Init_|Reset2)? BrotliDecoder\\w+
    ZSTD_(createDCtx|freeDCtx|DCtx_setParameter|decompressStream|getErrorCode|sizeof_DCtx)
    pcre2_(compile|match|code_free|pattern_info|set_\\w+|\\w+_(create|free))_8
    json_(array|integer|real|number|string|stringn)(_\\w+)? json_object(?!_seed)(_\\w+)?
    json_(true|false|null|equal|copy|deep_copy|delete|v?sprintf|v?(un)?pack(_ex)?)
    json_(load|dump)(b|s|_callback)
    _GLOBAL_OFFSET_TABLE_ __stack_chk_(fail|guard) __popcountdi2 __aarch64_(cas|ldadd|swp)\\w+
""".split()))

# .data.rel.ro is written by the loader alone.
WRITABLE_SECTION = re.compile(r"^(\.t?(?:data|bss)(?!\.rel\.ro)\S*) +[1-9]", re.MULTILINE)


def forbidden_calls(path):
    unfortified = {re.sub(r"^__(\w+)_chk$", r"\1", name)
                   for name in symbols("--undefined-only", path)}
    return {name for name in unfortified if not ALLOWED.fullmatch(name)}


def writable_sections(path):
    return WRITABLE_SECTION.findall(run("size", "-A", path))


@unless_sanitized
class Purity(unittest.TestCase):
    def test_the_core_calls_only_allowed_functions(self):
        self.assertIn("free", symbols("--undefined-only", LIBRARY))
        self.assertEqual(forbidden_calls(LIBRARY), set())

    def test_the_core_has_no_mutable_globals(self):
        self.assertEqual(writable_sections(LIBRARY), [])

    def test_an_impure_object_is_caught(self):
        impure = scratch_folder(self) / "impure.o"
        run("cc", "-x", "c", "-c", "-", "-o", impure, input="""
            #include <stdio.h>
            #include <time.h>
            int json_dumpfd(void);
            int impure(void) {
                static int calls;
                return printf("%ld", time(0)) + json_dumpfd() + calls++;
            }""")
        self.assertEqual(forbidden_calls(impure), {"printf", "time", "json_dumpfd"})
        self.assertEqual(writable_sections(impure), [".bss"])


if __name__ == "__main__":
    unittest.main()
