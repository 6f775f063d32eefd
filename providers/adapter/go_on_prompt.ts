/** What lmctl says to an agent that ends its turn when a tool call is denied. */
const GO_ON = "That tool call was denied. Go on with your task without it.";

/** `reasons` are those that a person gave. */
export function goOnPrompt(reasons: readonly string[]): string {
  return [GO_ON, ...reasons.map((reason) => `The reason: ${reason}`)].join("\n");
}

/** Such a prompt is stored as the user's, but it is part of a turn and doesn't begin one. */
export function isGoOnPrompt(text: string): boolean {
  return text.startsWith(GO_ON);
}
