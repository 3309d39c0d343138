import { readFileSync } from 'node:fs';
import { judge } from './judge.mjs';

console.log(JSON.stringify(await judge(JSON.parse(readFileSync('public/files.json', 'utf8')))));
