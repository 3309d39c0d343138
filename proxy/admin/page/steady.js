// Keeps rows from moving while the reader points at them, or has scrolled to them.

/** @template {{ id: string | number }} Row */
export class SteadyRows {
  /** @type {Row[]} */
  #shown = [];
  #key = '';
  /** Rows that would be shown, were the others free to move. */
  waiting = 0;

  /** Lets the rows move at the next call. */
  release() {
    this.#key = '';
  }

  /**
   * A row that is only held in its place gains `isStale`.
   * @param {Row[]} rows as they are now
   * @param {string} key the choices that led to them; other choices always show their own rows
   * @param {Element} scroller
   */
  arrange(rows, key, scroller) {
    const isHeld = scroller.matches(':hover') || scroller.scrollTop > 0;
    const fresh = new Map(rows.map((row) => [row.id, row]));
    this.#shown =
      isHeld && key === this.#key && this.#shown.length
        ? this.#shown.map((row) => fresh.get(row.id) ?? { ...row, isStale: true })
        : rows;
    this.#key = key;
    this.#shown.forEach(({ id }) => fresh.delete(id));
    this.waiting = fresh.size;
    return this.#shown;
  }
}
