import type { Command } from 'commander';
import type { Output } from '../../app/text/output.ts';

const wordsOf = (command: Command) => [
  ...command.commands.map((sub) => sub.name()),
  ...command.options.flatMap(({ long }) => long ?? []),
];

const takesRun = (command: Command) => command.registeredArguments.some((argument) => /^runs?$/.test(argument.name()));

/** The shell lists the runs' folder itself, since starting Node on each Tab would be slow. */
const LIST_RUNS = 'ls "$(git rev-parse --git-common-dir 2>/dev/null)/kairos/runs" 2>/dev/null';

function bash(program: Command): string {
  const cases = program.commands.map(
    (command) =>
      `    ${command.name()}) words="${wordsOf(command).join(' ')}${takesRun(command) ? ' $(_kairos_runs)' : ''}" ;;`,
  );
  return `_kairos_runs() { ${LIST_RUNS}; }
_kairos() {
  local words="${wordsOf(program).join(' ')}"
  if [ "$COMP_CWORD" -gt 1 ]; then case "\${COMP_WORDS[1]}" in
${cases.join('\n')}
  esac; fi
  if [ "\${COMP_WORDS[COMP_CWORD-1]}" = --run ]; then words=$(_kairos_runs); fi
  COMPREPLY=($(compgen -W "$words" -- "\${COMP_WORDS[COMP_CWORD]}"))
}
complete -o default -F _kairos kairos`;
}

function fish(program: Command): string {
  const quote = (text: string) => `'${text.replace(/['\\]/g, '\\$&')}'`;
  const runs = "'(ls (git rev-parse --git-common-dir 2>/dev/null)/kairos/runs 2>/dev/null)'";
  return program.commands
    .flatMap((command) => {
      const within = `complete -c kairos -n '__fish_seen_subcommand_from ${command.name()}'`;
      return [
        `complete -c kairos -n __fish_use_subcommand -f -a ${command.name()} -d ${quote(command.description())}`,
        ...command.commands.map((sub) => `${within} -f -a ${sub.name()}`),
        ...command.options.map(
          ({ long = '', description }) =>
            `${within} -l ${long.slice(2)} -d ${quote(description)}${long === '--run' ? ` -x -a ${runs}` : ''}`,
        ),
        ...(takesRun(command) ? [`${within} -f -a ${runs}`] : []),
      ];
    })
    .join('\n');
}

export const completionFor =
  (program: Command) =>
  async (_: object, shell: string): Promise<Output> => {
    const script =
      shell === 'fish'
        ? fish(program)
        : `${shell === 'zsh' ? 'autoload -U +X bashcompinit && bashcompinit\n' : ''}${bash(program)}`;
    return { json: { shell, script }, text: script };
  };
