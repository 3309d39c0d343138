/* The `demo` command: `serve` between a built-in agent and a built-in client. */
#pragma once

int demo_main(int argc, char **argv);
