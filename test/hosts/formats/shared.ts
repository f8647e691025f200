/** A reply's tool calls, its result among them, under the names that the host offers them by. */
export function toolUses({ tools = [], result }, { tools: offered }) {
  const uses = result === undefined ? tools : [...tools, { name: 'submit_result', input: result }];
  return uses.map(({ name, input }) => ({
    name: offered.find((tool) => tool.endsWith(`kairos_${name}`)) ?? name,
    input,
  }));
}
