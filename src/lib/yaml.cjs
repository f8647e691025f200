/** The YAML library, set up only when it is first used. Most runs never need it, and `import()` would make its callers async. */
exports.yaml = () => require('yaml');
