/** What toolchains need in order to find themselves. Any other variable may be a token. */
const PASSED = new RegExp(
  `^(${[
    'PATH|HOME|USER|LOGNAME|SHELL|LANG|LANGUAGE|LC_\\w+|TZ|XDG_(CONFIG|DATA|CACHE)_HOME',
    'SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(REQUESTS|CURL)_CA_BUNDLE',
    'NVM_DIR|FNM_DIR|VOLTA_HOME|PNPM_HOME|COREPACK_HOME|BUN_INSTALL|PLAYWRIGHT_BROWSERS_PATH|(ASDF|MISE)_(DATA_)?DIR',
    'PYENV_(ROOT|VERSION)|CONDA_PREFIX|RBENV_(ROOT|VERSION)|GEM_(HOME|PATH)',
    'GO(ROOT|PATH|MODCACHE|FLAGS|TOOLCHAIN)|CGO_\\w+|CARGO_HOME|RUSTUP_(HOME|TOOLCHAIN)|RUSTFLAGS',
    '(JAVA|MAVEN|M2|ANDROID)_HOME|DOTNET_ROOT|SDKROOT|DEVELOPER_DIR',
    'CC|CXX|(C|CXX|CPP|LD)FLAGS|CPATH|(LD_|DYLD_)?LIBRARY_PATH|PKG_CONFIG_PATH',
  ].join('|')})$`,
);

export function scrubbedEnvironment(): Record<string, string> {
  const passed = Object.entries(process.env).flatMap(([name, value]) =>
    value && PASSED.test(name) ? [[name, value]] : [],
  );
  // `CI` keeps runners out of watch mode.
  return { ...Object.fromEntries(passed), CI: 'true', NO_COLOR: '1', npm_config_update_notifier: 'false' };
}
