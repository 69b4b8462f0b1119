// The tables and columns of claude-mem and Chroma that matter to the exporter, as recent releases lay them out.
import { COLLECTION } from '../sources/claude-mem/chroma/documents.js';

const keywordIndex = (table: string, column: string) => `
  CREATE VIRTUAL TABLE ${table}_fts USING fts5(${column}, content='${table}', content_rowid='id');
  CREATE TRIGGER ${table}_ai AFTER INSERT ON ${table} BEGIN
    INSERT INTO ${table}_fts (rowid, ${column}) VALUES (new.id, new.${column});
  END;
  CREATE TRIGGER ${table}_ad AFTER DELETE ON ${table} BEGIN
    INSERT INTO ${table}_fts (${table}_fts, rowid, ${column}) VALUES ('delete', old.id, old.${column});
  END;
  CREATE INDEX ${table}_created ON ${table} (created_at_epoch DESC);`;

export const STORE_SCHEMA = `
  CREATE TABLE sdk_sessions (
    id INTEGER PRIMARY KEY AUTOINCREMENT, content_session_id TEXT UNIQUE, memory_session_id TEXT UNIQUE, project TEXT, started_at_epoch INTEGER);
  CREATE INDEX sdk_sessions_started ON sdk_sessions (started_at_epoch DESC);
  CREATE TABLE observations (
    id INTEGER PRIMARY KEY AUTOINCREMENT, project TEXT, text TEXT, title TEXT, facts TEXT, narrative TEXT,
    created_at_epoch INTEGER, generated_by_model TEXT, origin_device_id TEXT, memory_session_id TEXT,
    discovery_tokens INTEGER, merged_into_project TEXT, type TEXT DEFAULT 'change', concepts TEXT DEFAULT '["what-changed"]');
  CREATE INDEX observations_session ON observations (memory_session_id);
  CREATE INDEX observations_project ON observations (project);
  CREATE TABLE session_summaries (
    id INTEGER PRIMARY KEY AUTOINCREMENT, project TEXT, request TEXT, investigated TEXT, learned TEXT, completed TEXT,
    next_steps TEXT, notes TEXT, created_at_epoch INTEGER, origin_device_id TEXT, memory_session_id TEXT,
    discovery_tokens INTEGER, merged_into_project TEXT);
  CREATE INDEX session_summaries_session ON session_summaries (memory_session_id);
  CREATE TABLE user_prompts (
    id INTEGER PRIMARY KEY AUTOINCREMENT, session_db_id INTEGER, prompt_text TEXT, created_at_epoch INTEGER,
    origin_device_id TEXT);
  ${keywordIndex('observations', 'title')}
  ${keywordIndex('session_summaries', 'request')}
  ${keywordIndex('user_prompts', 'prompt_text')}`;

export const indexSchema = (segment: string): string => `
  CREATE TABLE collections (id TEXT PRIMARY KEY, name TEXT NOT NULL);
  CREATE TABLE segments (id TEXT PRIMARY KEY, scope TEXT NOT NULL, collection TEXT NOT NULL);
  CREATE TABLE embeddings (
    id INTEGER PRIMARY KEY, segment_id TEXT NOT NULL, embedding_id TEXT NOT NULL, seq_id BLOB NOT NULL,
    created_at TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP, UNIQUE (segment_id, embedding_id));
  CREATE TABLE max_seq_id (segment_id TEXT PRIMARY KEY, seq_id INTEGER);
  INSERT INTO collections VALUES ('memories', '${COLLECTION}');
  INSERT INTO segments VALUES ('${segment}', 'METADATA', 'memories');
  INSERT INTO max_seq_id VALUES ('${segment}', 0);`;
