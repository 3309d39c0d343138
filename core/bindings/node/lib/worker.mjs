// The entry point for a Worker, which may not compile bytes, but imports a compiled module.
// @ts-expect-error The build puts it there.
import module from './agui-validate.wasm';
import { usePlatform } from './platform.cjs';

usePlatform({ module });

export * from './api.mjs';
