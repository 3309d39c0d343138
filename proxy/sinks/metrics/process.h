/* What the kernel says of this process. A figure that cannot be read is negative. */
#pragma once

struct process_figures {
    double cpu_seconds;
    double resident_bytes;
    double virtual_bytes;
    double open_descriptors;
    double max_descriptors;
};

struct process_figures process_measure(void);
