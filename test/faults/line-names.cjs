/** Gives a function that names journal lines in turn, such as `usage plan/architect 2`, the same in every run of a scenario. */
exports.lineNamer = () => {
  const counts = new Map();
  return ({ type, step = '' }) => {
    const name = `${type} ${step}`;
    if (type !== 'usage') return name.trim();
    counts.set(name, (counts.get(name) ?? 0) + 1);
    return `${name} ${counts.get(name)}`;
  };
};
