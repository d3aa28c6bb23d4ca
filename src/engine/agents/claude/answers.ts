// Parses what the user selected or typed in a dialog, out of the text that Claude puts around it.
import { asArray, asObject, asString, type JsonObject } from '../../platform/json.ts';
import { type EventOf, formatAnswers } from '../events.ts';

const FEEDBACK =
  /[Tt]he user (?:said|provided the following reason for the rejection):\s*([\s\S]+?)(?:\n\nNote: The user's|$)/;
/** Claude writes this in place of feedback when the user leaves a question dialog early. */
const QUESTIONS_TEMPLATE =
  /^The user (?:wants to clarify these questions|has indicated they have provided enough answers)/;

/** `data` is the structured result of AskUserQuestion. Undefined if it has no `answers`, as in early versions. */
export function parseAnswers(data: JsonObject): string | undefined {
  if (data.answers === undefined && data.response === undefined) return undefined;
  const [answers, annotations] = [asObject(data.answers), asObject(data.annotations)];
  const rows = Object.keys({ ...answers, ...annotations }).flatMap((question) => {
    const { notes, unanswered } = asObject(annotations[question]);
    const options = unanswered ? [] : [answers[question]].flat().flatMap((option) => asString(option) ?? []);
    const selected = options.join(', ');
    const note = notes === selected ? undefined : asString(notes);
    return selected || note ? { question, selected, note } : [];
  });
  const response = asString(data.response);
  const question = asArray(data.questions)
    .map((item) => asString(asObject(item).question))
    .join(' ');
  return formatAnswers(response ? [...rows, { question, selected: '', note: response }] : rows);
}

/** The user's words in the result of a call that they rejected. */
export function parseRejectionFeedback(result: string): Pick<EventOf<'request'>, 'via' | 'text'> | undefined {
  const feedback = FEEDBACK.exec(result)?.[1];
  if (!feedback || !QUESTIONS_TEMPLATE.test(feedback))
    return feedback ? { via: 'mid-turn', text: feedback } : undefined;
  const answers = feedback.split(/^\s*- "/m).flatMap((item) => {
    const [, question = '', selected = ''] = /^([\s\S]*?)"\n\s*(?:Answer: (.*)|\(No answer)/.exec(item) ?? [];
    const note = /\n\s*User notes: ([\s\S]*)/.exec(item)?.[1];
    return selected || note ? { question, selected, note } : [];
  });
  return answers.length > 0 ? { via: 'answer', text: formatAnswers(answers) } : undefined;
}
