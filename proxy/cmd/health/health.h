/* `agui-proxy health`: a probe for images that hold no HTTP client. */
#pragma once

int health_main(int argc, char **argv);
