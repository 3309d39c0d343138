// Reads and writes OTLP's messages with OpenTelemetry's own definitions, for tests in Python.
// Each line in is {"decode": request in base64} or {"encode": response}, and gets one line out.
import { createInterface } from 'node:readline';

import root from '@opentelemetry/otlp-transformer/build/src/generated/root.js';

const { ExportTraceServiceRequest: Request, ExportTraceServiceResponse: Response } =
  root.opentelemetry.proto.collector.trace.v1;

// Decoding skips unknown fields and mends bad UTF-8, so either makes the bytes differ.
function decode(bytes) {
  const request = Request.decode(bytes);
  if (!bytes.equals(Request.encode(request).finish())) {
    throw new Error('the request has bytes that the definitions do not account for');
  }
  return Request.toObject(request, { longs: String, bytes: String, enums: String, arrays: true });
}

function encode(response) {
  return Response.encode(Response.fromObject(response)).finish().toString('base64');
}

for await (const line of createInterface({ input: process.stdin })) {
  const task = JSON.parse(line);
  try {
    const value = task.encode ? encode(task.encode) : decode(Buffer.from(task.decode, 'base64'));
    console.log(JSON.stringify({ value }));
  } catch (error) {
    console.log(JSON.stringify({ error: error.message }));
  }
}
