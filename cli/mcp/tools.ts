/** The MCP tools. Each is a command by another route: `mail_read` is `lmctl mail read`. */
import type { ToolName } from "../../team/programs/runtime/mod.ts";

export interface Tool {
  name: ToolName;
  description: string;
  /** Arguments go to the command line in this order. */
  parameters: Readonly<Record<string, Parameter>>;
}

export interface Parameter {
  description: string;
  /** Default: a string. An `array` is one of strings, and its flag carries it as JSON. */
  type?: "boolean" | "integer" | "array";
  required?: boolean;
  /** The flag that carries it. With none, it is an argument. */
  flag?: string;
  /** Whether it goes to the command's standard input, which the flag then names. */
  piped?: boolean;
}

const MEMBER: Parameter = {
  description: "An alias, or FILE:ALIAS for a member of another teamfile",
  required: true,
};
const TEAM: Parameter = { description: "The inbox. Default: your own team's", flag: "team" };

export const TOOLS: readonly Tool[] = [
  {
    name: "chat",
    description: "Send a team member a message and get its reply. It may work for a long time. " +
      "Calls to different members can run in parallel.",
    parameters: {
      member: MEMBER,
      text: { description: "The message", required: true, flag: "prompt-file", piped: true },
      wait: { description: "Wait for the member if it is busy", type: "boolean", flag: "wait" },
    },
  },
  {
    name: "steer",
    description: "Add a text to the turn that a member is running now, to correct it. " +
      "Its reply still goes to whoever called it.",
    parameters: {
      member: MEMBER,
      text: { description: "What to add", required: true, flag: "prompt-file", piped: true },
      now: { description: "Interrupt the step that it is in", type: "boolean", flag: "now" },
    },
  },
  {
    name: "ask",
    description: "Ask the person for a decision that only they can make. It gives their answer, " +
      "or says that nobody is there, and then an answer may come with a later message.",
    parameters: {
      question: { description: "The question, complete in itself", required: true },
      choices: { description: "The answers that you suggest", type: "array", flag: "choices" },
    },
  },
  {
    name: "mail_read",
    description: "Get the reply to a message, such as one whose `chat` call was cut off or queued.",
    parameters: {
      id: { description: "Such as msg_12. Default: the last message that you sent" },
      wait: { description: "Wait until there is a reply", type: "boolean", flag: "wait" },
    },
  },
  {
    name: "health",
    description: "Show each member's state, context size and uncommitted work. It wakes nobody.",
    parameters: {
      file: { description: "A teamfile. Default: your own" },
      alias: { description: "Only this member" },
    },
  },
  {
    name: "tail",
    description: "Show a member's recent turns. It wakes nobody.",
    parameters: {
      member: MEMBER,
      n: { description: "How many turns", type: "integer", flag: "turns" },
    },
  },
  {
    name: "refresh",
    description: "Give another member a fresh session, which knows only durable-memory/. " +
      "Have the member bring that up to date first.",
    parameters: { member: MEMBER },
  },
  {
    name: "task_add",
    description:
      "Add a task to the team's backlog. A person's `lmctl task run` does it later, in a " +
      "fresh session that knows only this text, and lands it once it passes its checks.",
    parameters: {
      text: {
        description: "The task, complete in itself. Its first line is the title",
        required: true,
      },
      id: { description: "A short id, for other tasks to come after", flag: "id" },
      after: { description: "The ids of tasks that must land first, with commas", flag: "after" },
      for: { description: "The member whose line it runs on. Default: any", flag: "for" },
      check: {
        description: "A command that it must pass, which you may run yourself",
        flag: "check",
      },
    },
  },
  {
    name: "task_list",
    description: "List the team's tasks and their states.",
    parameters: {},
  },
  {
    name: "team_send",
    description: "Post a message to the team inbox. It wakes nobody.",
    parameters: {
      text: { description: "The message", required: true, flag: "file", piped: true },
      to: { description: 'Names separated by commas, or "all"', required: true, flag: "to" },
      team: TEAM,
      from: { description: "The sender. Default: you", flag: "from" },
      from_op: { description: "The flow op that it is from. Default: yours", flag: "from-op" },
    },
  },
  {
    name: "team_receive",
    description: "Read your unread messages in the team inbox, and mark them read.",
    parameters: {
      team: TEAM,
      as: { description: "The reader. Default: you", flag: "as" },
      peek: { description: "Leave them unread", type: "boolean", flag: "peek" },
      wait: { description: "Wait until there is one", type: "boolean", flag: "wait" },
    },
  },
  {
    name: "diff",
    description: "Show the work in a member's worktree that the user's checkout doesn't have yet.",
    parameters: { member: MEMBER },
  },
  {
    name: "merge",
    description: "Merge a member's worktree into the user's checkout, if its check passes. " +
      "You must be allowed to edit that checkout.",
    parameters: {
      member: MEMBER,
      wait: { description: "Wait for the member if it is busy", type: "boolean", flag: "wait" },
    },
  },
];

/** Only a member at `edit` has it, and only with lmctl's sandbox on. */
export const RUN_TOOL: Tool = {
  name: "run",
  description: "Run a bash command in your folder, in lmctl's sandbox, and get its exit code and " +
    "the end of its output. All that it starts ends with it.",
  parameters: {
    command: { description: "The command line", flag: "file", piped: true },
    setup: {
      description: "Run your set-up again first, with the network, to install a new dependency",
      type: "boolean",
      flag: "setup",
    },
    unconfined: {
      description: "Ask a person to let this command run outside the sandbox",
      type: "boolean",
      flag: "unconfined",
    },
    seconds: {
      description: "Its time limit. Default: 600, and at most 3600",
      type: "integer",
      flag: "seconds",
    },
  },
};
