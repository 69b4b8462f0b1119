import { hookNote as usualNote } from '../../exporter/demo/made-up-notes.js';

/** Claude Code's note of claude-mem's hook, with `fields` in place of the usual ones. */
export const hookNote = (context, fields = {}) => ({ ...usualNote(context), ...fields });
