import { join } from 'node:path';
import { readText } from '../../lib/files.ts';
import { packageRoot, stateDirectory } from '../../lib/paths.ts';
import { digest } from '../../workspace/names.ts';
import { writeFile } from '../../lib/write-file.ts';
import { sdk, sdkPath } from '../sdk.ts';

/** The workflows, joined to the installed SDK's runtime. That takes seconds, so it is done once for each version. */
export async function workflowBundle(): Promise<{ code: string }> {
  const workflowsPath = join(packageRoot, 'dist', 'workflows.mjs');
  const runtime = sdkPath('workflow');
  const sources = [workflowsPath, join(runtime, 'package.json'), join(sdkPath('worker'), 'package.json')];
  const cached = join(stateDirectory(), 'workflows', `${digest(sources.map(readText))}.js`);
  const code = readText(cached);
  if (code) return { code };

  const { bundleWorkflowCode, DefaultLogger } = sdk('worker');
  const bundle = await bundleWorkflowCode({
    workflowsPath,
    logger: new DefaultLogger('ERROR'),
    webpackConfigHook(configuration) {
      configuration.resolve?.modules?.push(join(runtime, '..', '..'));
      return configuration;
    },
  });
  writeFile(cached, bundle.code);
  return bundle;
}
