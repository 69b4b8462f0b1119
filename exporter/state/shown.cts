import type { Notable, Profile } from './schema.js';

/** What the hook's check prints once its verdict is in the record. */
export interface Checked {
  record: string;
  profile: string;
  configFile: string;
  flags: string[];
}

const WEEK_MS = 7 * 24 * 3_600_000;

/** A critical fault is shown once a session, a warning weekly, and a source that cannot be read once. */
export function dueFaults(profile: Profile | undefined, session: string): Notable[] {
  const { alerts = [], isAbsent } = profile?.verdict ?? {};
  return alerts.filter(({ alert, severity, status, line }) => {
    if (!line || isAbsent || severity === 'info') return false;
    const shown = profile?.shown.find((one) => one.alert === alert);
    if (!shown) return true;
    if (severity === 'critical') return !shown.sessions.includes(session);
    return status === 'failing' && Math.abs(Date.now() - shown.at) >= WEEK_MS;
  });
}
