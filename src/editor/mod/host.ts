// The part of Claude Code's API for mods that Kairos uses: https://code.claude.com/docs/en/plugins/mods/reference

interface Cost {
  usd: number;
}

export interface Host {
  agent: {
    spawn(agent: {
      subagentType: string;
      model?: string;
      prompt: string;
    }): Promise<{ agentId?: string; deny?: string }>;
    list(): Promise<{ id: string; type: string; model?: string; cost?: Cost }[]>;
  };
  session: {
    send(message: { to: { agentId: string }; text: string }): Promise<{ isDelivered: boolean }>;
    append(row: {
      message: { type: 'system' | 'user'; name?: string; content: { type: 'text'; text: string }[] };
    }): Promise<unknown>;
    usage(): Promise<{ cost?: Cost }>;
    model(): Promise<string>;
  };
  mcp: {
    call(
      server: string,
      tool: string,
      input: object,
      options: { asApp: true },
    ): Promise<{ content: { text?: string }[]; isError?: boolean }>;
  };
  ui: {
    log(line: string): void;
    status(line: string | undefined): void;
    resolve(event: object): { Box: unknown; Text: unknown };
  };
  clock: { after(ms: number, work: () => void): void };
}

/** Each event's input and result. `agentId` is absent in the main conversation. */
interface Events {
  'tool.call': [{ tool: string; agentId?: string; relayed?: boolean }, { result?: unknown; text?: string }];
  'turn.start': [{ agentId?: string; text: string }, unknown];
  'turn.complete': [{ agentId?: string; answer: string }, unknown];
  'ui.render': [{ props: { text: string } }, unknown];
  'session.start': [{ isInteractive: boolean }, unknown];
  'session.append': [{ message: object }, unknown];
  'prompt.submit': [{ text: string }, unknown];
}

type Hook<Name extends keyof Events> = (
  $: Host,
  event: Events[Name][0],
  next: ((event: Events[Name][0]) => Promise<Events[Name][1]>) & { signal: AbortSignal },
) => Promise<Events[Name][1]>;

export interface On {
  <Name extends keyof Events>(name: Name, hook: Hook<Name>): void;
  <Name extends keyof Events>(name: Name, matcher: object, hook: Hook<Name>): void;
}
