/** Reading task lists: Markdown, JSON and CSV. It knows nothing of teams or the store. */
export { fold, ITEM_ID, type ListedTask } from "./list_item.ts";
export { readTaskList } from "./read_task_list.ts";
