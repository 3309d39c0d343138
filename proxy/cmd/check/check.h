/* The `check` command: validates a URL, a file or standard input once. */
#pragma once

int check_main(int argc, char **argv);
