/* Counts the blocks of our code and of PCRE2, and fails one on request. */
#pragma once

/* So many succeed before one fails. It is negative if none is to fail, or one has. */
extern long allocations_left;
extern long live_blocks;

void allocator_start(void);
void allocator_stop(void);
