/**
 * Whether lmctl was started with its output closed. Deno then opens /dev/null in its place, for
 * reading and writing, whereas a shell's `>/dev/null` can't be read.
 */
export async function outputWasClosed(): Promise<boolean> {
  if (Deno.stdout.isTerminal()) return false;
  const { createReadStream, fstatSync } = await import("node:fs");
  const output = fstatSync(1);
  if (!output.isCharacterDevice() || output.rdev !== Deno.statSync("/dev/null").rdev) return false;
  // Deno's other ways of reading refuse this descriptor without trying it.
  const reading = Array.fromAsync(createReadStream("", { fd: 1, autoClose: false }));
  return reading.then(() => true, () => false);
}
