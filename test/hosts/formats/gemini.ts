import { progressIn } from '../../../src/hosts/scripted/script.ts';
import { toolUses } from './shared.ts';

const answerIn = ({ functionResponse }) =>
  functionResponse && (functionResponse.response.output ?? functionResponse.response.error);
const textsOf = (content) => (content?.parts ?? []).map((part) => part.text ?? answerIn(part) ?? '');

export const gemini = {
  serves: (path) => path.endsWith(':streamGenerateContent'),

  read({ systemInstruction, contents, tools = [], generationConfig }, path) {
    const texts = contents.flatMap(textsOf);
    return {
      ...progressIn(
        contents.map(({ role, parts }) => ({ from: role, text: parts.flatMap(({ text }) => text ?? []).join('\n') })),
      ),
      system: textsOf(systemInstruction).join('\n'),
      model: /models\/(.*):/.exec(path)[1],
      effort: generationConfig?.thinkingConfig?.thinkingLevel?.toLowerCase(),
      tools: tools.flatMap((tool) => tool.functionDeclarations ?? []).map(({ name }) => name),
      toolResults: contents.at(-1).parts.flatMap((part) => answerIn(part) ?? []),
      text: texts.join('\n'),
    };
  },

  events(answer, tokens, request) {
    const calls = toolUses(answer, request).map(({ name, input }) => ({ functionCall: { name, args: input } }));
    const parts = [...(answer.text ? [{ text: answer.text }] : []), ...calls];
    const usageMetadata = {
      promptTokenCount: tokens.input + tokens.cacheRead,
      cachedContentTokenCount: tokens.cacheRead,
      candidatesTokenCount: tokens.output,
      totalTokenCount: tokens.input + tokens.cacheRead + tokens.output,
    };
    return [{ candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP' }], usageMetadata }];
  },
};
