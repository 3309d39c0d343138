// The entry point for a browser. The import waits for the module, so that no function has to.
import { usePlatform } from './platform.cjs';

// Bundlers know this form, and copy the file.
const { href } = new URL('./agui-validate.wasm', import.meta.url);
// The dev server of Vite 7 and older moves the code, but leaves the file where it is.
const url = href.replace('/.vite/deps/', '/agui-validate/lib/');
const response = await fetch(url);
// Unlike compileStreaming(), this works whatever Content-Type the server gives.
const module = await WebAssembly.compile(await response.arrayBuffer()).catch((cause) => {
  throw new Error(`agui-validate cannot load ${url} (HTTP ${response.status}): ${cause.message}`);
});

usePlatform({ module });

export * from './api.mjs';
