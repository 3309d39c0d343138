/* The ids of threads and runs in a summary are cut to fit this, with their NUL. What stores them
 * needs as much room, and what searches for them must cut its text alike. */
#pragma once

enum { SUMMARY_ID_BYTES = 160 };
