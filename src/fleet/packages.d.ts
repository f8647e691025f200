// The part of the Temporal SDK that Kairos uses. The SDK is an optional peer, so its own types may be absent.

declare module '@temporalio/workflow' {
  export interface ActivityOptions {
    activityId?: string;
    taskQueue?: string;
    scheduleToStartTimeout?: number;
    startToCloseTimeout: number;
    heartbeatTimeout?: number;
    retry?: { maximumAttempts?: number; maximumInterval?: number };
  }
  export interface Definition {
    name: string;
  }
  export function proxyActivities<Activities>(options: ActivityOptions): Activities;
  export function proxySinks<Sinks>(): Sinks;
  export function defineSignal(name: string): Definition;
  export function defineUpdate(name: string): Definition;
  export function setHandler<Input>(
    definition: Definition,
    handler: (input: Input) => unknown,
    options?: { validator: (input: Input) => void },
  ): void;
  export function condition(test: () => boolean): Promise<void>;
  export function condition(test: () => boolean, timeoutMs: number): Promise<boolean>;
  export function continueAsNew(...args: unknown[]): Promise<never>;
  export function workflowInfo(): { taskQueue: string; continueAsNewSuggested: boolean };
  export class ActivityFailure extends Error {}
  export class TimeoutFailure extends Error {
    readonly timeoutType: 'SCHEDULE_TO_START' | 'START_TO_CLOSE' | 'SCHEDULE_TO_CLOSE' | 'HEARTBEAT';
  }
}

declare module '@temporalio/client' {
  export interface ConnectionOptions {
    address: string;
    apiKey?: string;
    tls:
      | false
      | {
          serverNameOverride?: string;
          serverRootCACertificate?: Uint8Array;
          clientCertPair?: { crt: Uint8Array; key: Uint8Array };
        };
  }
  export interface Payload {
    metadata?: Record<string, Uint8Array> | null;
    data?: Uint8Array | null;
  }
  export interface PayloadCodec {
    encode(payloads: Payload[]): Promise<Payload[]>;
    decode(payloads: Payload[]): Promise<Payload[]>;
  }
  export interface StartOptions {
    workflowId: string;
    taskQueue: string;
    args: unknown[];
    workflowIdConflictPolicy?: 'USE_EXISTING' | 'TERMINATE_EXISTING';
  }
  export interface WorkflowHandle {
    result(): Promise<unknown>;
    signal(name: string, ...args: unknown[]): Promise<void>;
    executeUpdate<Result>(name: string, options: { args: unknown[] }): Promise<Result>;
    terminate(reason: string): Promise<unknown>;
  }
  export class Connection {
    static connect(options: ConnectionOptions & { channelArgs: Record<string, number> }): Promise<Connection>;
    readonly workflowService: {
      describeNamespace(request: { namespace: string }): Promise<unknown>;
      describeTaskQueue(request: { namespace: string; taskQueue: { name: string } }): Promise<{ pollers: unknown[] }>;
    };
    withAbortSignal<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T>;
    withDeadline<T>(deadline: number, work: () => Promise<T>): Promise<T>;
    close(): Promise<void>;
  }
  export class WithStartWorkflowOperation {
    constructor(workflow: string, options: StartOptions);
  }
  export class Client {
    constructor(options: {
      connection: Connection;
      namespace: string;
      dataConverter: { payloadCodecs: PayloadCodec[] };
    });
    readonly connection: Connection;
    readonly workflow: {
      start(workflow: string, options: StartOptions): Promise<WorkflowHandle>;
      getHandle(workflowId: string): WorkflowHandle;
      signalWithStart(
        workflow: string,
        options: StartOptions & { signal: string; signalArgs: unknown[] },
      ): Promise<unknown>;
      executeUpdateWithStart(
        update: string,
        options: { args: unknown[]; startWorkflowOperation: WithStartWorkflowOperation },
      ): Promise<unknown>;
    };
  }
}

declare module '@temporalio/worker' {
  import type { ConnectionOptions, PayloadCodec } from '@temporalio/client';

  export interface BundlerConfiguration {
    devtool: string;
    resolve: { modules: string[] };
  }
  export function bundleWorkflowCode(options: {
    workflowsPath: string;
    logger: DefaultLogger;
    webpackConfigHook(configuration: BundlerConfiguration): BundlerConfiguration;
  }): Promise<{ code: string }>;
  export class DefaultLogger {
    constructor(level: 'ERROR', write?: (entry: { message: string; meta?: { error?: unknown } }) => void);
  }
  export const Runtime: {
    install(options: {
      logger: DefaultLogger;
      shutdownSignals: never[];
      telemetryOptions: { logging: { filter: { core: 'ERROR'; other: 'ERROR' }; forward: object } };
    }): void;
  };
  export class NativeConnection {
    static connect(options: ConnectionOptions): Promise<NativeConnection>;
    close(): Promise<void>;
  }
  export interface WorkerOptions {
    connection: NativeConnection;
    namespace: string;
    identity: string;
    taskQueue: string;
    workflowBundle: { code: string };
    activities: object;
    sinks?: Record<string, Record<string, { fn(info: unknown, ...args: never[]): void }>>;
    dataConverter?: { payloadCodecs: PayloadCodec[] };
    maxConcurrentActivityTaskExecutions: number;
    maxCachedWorkflows: number;
    stickyQueueScheduleToStartTimeout: number;
    maxHeartbeatThrottleInterval: number;
    shutdownGraceTime: number;
  }
  export class Worker {
    static create(options: WorkerOptions): Promise<Worker>;
    runUntil(ended: Promise<unknown>): Promise<unknown>;
  }
}

declare module '@temporalio/activity' {
  export const Context: {
    current(): { heartbeat(): void; cancellationSignal: AbortSignal };
  };
}
