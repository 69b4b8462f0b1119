import { rowsUnrecalled } from '../../../exporter/checks/store/ClaudeMemRowsUnrecalled.js';
import { testAlert } from '../harness.js';

const under = (project, reason) => `project_unrecalled_rows{project="${project}",reason="${reason}"}`;

export default testAlert(rowsUnrecalled, {
  fault: {
    'unrecalled_rows{reason="doubled_name"}': 10,
    'unrecalled_rows{reason="no_project"}': 9,
    [under('blog/blog', 'doubled_name')]: 3,
    [under('a \\"100%\\" \\\\ é', 'doubled_name')]: 7,
    [under('(none)', 'no_project')]: 9,
  },
  says: '(doubled_name), such as a "100%" \\ é. Likewise: blog/blog.',
  ok: { 'a row fewer': { 'unrecalled_rows{reason="doubled_name"}': 9 } },
});
