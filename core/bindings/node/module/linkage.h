/* Functions that cross between the module and lib/, under their own names. Those of imports begin
 * with js_, as the linker would silently prefer a function of the core that has the same name. */
#pragma once

#define EXPORT(name) __attribute__((export_name(#name))) name
#define IMPORT(name) __attribute__((import_module("javascript"), import_name(#name))) name
