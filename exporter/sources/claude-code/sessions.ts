import { join } from 'node:path';
import { forEachYielding } from '../../base/async.js';
import { type Clock, DAY, MINUTE } from '../../base/time.js';
import { Walk } from '../host/background.js';
import { statFile } from '../host/files.js';
import type { Locations } from '../locations.js';
import { createSessionLookup } from '../claude-mem/store/sessions.js';
import { exclusions, projectName } from '../claude-mem/project-name.js';
import { RecentTranscripts } from './transcripts.js';

const WINDOW = 7 * DAY;
/** A session this young may simply not have reached the store yet. */
const GRACE = 15 * MINUTE;

export interface ProjectSessions {
  name: string;
  captured: number;
  missed: number;
  missedInARow: number;
  /** Of those missed in a row; 0 where there are none. */
  lastMissedAt: number;
  activeAt: number;
}

export interface SessionQuestion {
  locations: Locations;
  home: string;
  excludedProjects: string;
  installedAt: number | undefined;
}

/** Joins Claude Code's transcripts to claude-mem's sessions. What is in doubt is left out. */
export class Sessions {
  readonly #recent = new RecentTranscripts();
  readonly #lookUp = createSessionLookup();
  readonly #walk: Walk<{ projects: ProjectSessions[]; filesVisited: number }>;
  readonly #names = new Map<string, string>();

  constructor(private readonly clock: Clock) {
    this.#walk = new Walk('the scan of transcripts', clock);
  }

  async read(question: SessionQuestion, waitMs: number): Promise<ProjectSessions[]> {
    return (await this.#walk.read(() => this.#join(question), waitMs)).projects;
  }

  async #join({ locations, home, excludedProjects, installedAt }: SessionQuestion) {
    const now = this.clock();
    const { transcripts, filesVisited } = await this.#recent.list(locations.claudeDir, now - WINDOW);
    const isExcluded = exclusions(excludedProjects, home, [
      join(locations.claudeDir, 'plugins', 'cache', 'thedotmack', 'claude-mem'),
      join(locations.claudeDir, 'plugins', 'marketplaces', 'thedotmack'),
    ]);
    const sessions = transcripts
      .filter(({ isInteractive, cwd }) => isInteractive && !isExcluded(cwd))
      .sort((first, second) => first.startedAt - second.startedAt);
    const known = await this.#lookUp(
      locations.database,
      sessions.map(({ id }) => id),
    );
    const hooksRanFrom =
      installedAt ?? known.firstStartedAt ?? (statFile(locations.database)?.birthtimeMs || now);

    // Where claude-mem has named a folder, its name holds for the missed sessions there too.
    for (const { id, cwd } of sessions) {
      const name = known.projects.get(id);
      if (name) this.#names.set(cwd, name);
    }
    const projects = new Map<string, ProjectSessions>();
    await forEachYielding(sessions, ({ id, sessionId = id, cwd, startedAt }) => {
      const isCaptured = known.projects.has(id);
      if (startedAt < hooksRanFrom && !isCaptured) return;
      if (!isCaptured && (sessionId !== id || now - startedAt < GRACE)) return;
      const name = this.#names.get(cwd) ?? projectName(cwd);
      this.#names.set(cwd, name);
      const project = projects.get(name) ?? {
        name,
        captured: 0,
        missed: 0,
        missedInARow: 0,
        lastMissedAt: 0,
        activeAt: 0,
      };
      projects.set(name, project);
      project[isCaptured ? 'captured' : 'missed']++;
      project.missedInARow = isCaptured ? 0 : project.missedInARow + 1;
      project.lastMissedAt = isCaptured ? 0 : startedAt;
      project.activeAt = startedAt;
    });
    return { projects: [...projects.values()], filesVisited };
  }
}
