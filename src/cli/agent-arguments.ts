/** Splits a command's `operands` at `--`. Commander does not report on which side of it an operand was. */
export function splitAgentArguments(operands: readonly string[]): { words: string[]; args: string[] } {
  const argv = process.argv.slice(2);
  // An earlier `--` can be an option's value, and is then followed by more than the operands.
  const index = argv.findIndex((word, position) => {
    const rest = argv.slice(position + 1);
    return word === '--' && rest.every((arg, offset) => arg === operands[operands.length - rest.length + offset]);
  });
  const args = index < 0 ? [] : argv.slice(index + 1);
  return { words: operands.slice(0, operands.length - args.length).filter((word) => word !== '--'), args };
}
