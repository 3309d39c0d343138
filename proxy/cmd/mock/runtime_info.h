/* CopilotKit's frontend asks for a list of agents before it runs one. That is no AG-UI, and so in
 * no capture. */
#pragma once

#include "proxy/cmd/mock/collection.h"

/* If `live` asks for that list, fills the empty script with the agents that were recorded. False if
 * it does not, or none was recorded in its way: in paths, or in envelopes. */
bool runtime_info_answer(const struct collection *collection, const struct question *live,
                         struct script *script);
