import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

/** Each folder of the exporter may import only from those after it. */
const FOLDERS = [
  'commands',
  'change',
  'demo',
  'web',
  'grafana',
  'prometheus',
  'monitor',
  'judge',
  'history',
  'checks',
  'collectors',
  'sources',
  'state',
  'metrics',
  'base',
];

const oneWay = FOLDERS.slice(1).map((folder, place) => ({
  files: [`exporter/${folder}/**/*.{ts,cts}`],
  rules: {
    'no-restricted-imports': [
      'error',
      {
        patterns: [
          {
            regex: `^(\\.\\./)+(${FOLDERS.slice(0, place + 1).join('|')})/`,
            message: `Folders depend one way: ${FOLDERS.join(' > ')}.`,
          },
        ],
      },
    ],
  },
}));

const onlyFixAndHookWrite = {
  files: ['exporter/main.ts', 'exporter/commands/**/*.{ts,cts}'],
  ignores: ['exporter/commands/{fix,hook-install,mute}.ts'],
  rules: {
    'no-restricted-syntax': [
      'error',
      {
        selector: ':matches(ImportDeclaration, ImportExpression)[source.value=/\\bchange\\u002F/]',
        message:
          "Watching only reads. Only `fix`, `hook install` and `mute` may change anything of the user's.",
      },
    ],
  },
};

export default defineConfig(
  { ignores: ['dist', '.tools', 'scripts/preview/out', '**/node_modules'] },
  js.configs.recommended,
  typescript.configs.recommended,
  { languageOptions: { globals: globals.node } },
  oneWay,
  onlyFixAndHookWrite,
  {
    files: ['exporter/web/assets/*.js'],
    languageOptions: { globals: globals.browser },
  },
  {
    files: ['scripts/preview/*.jsx'],
    languageOptions: { globals: globals.browser, parserOptions: { ecmaFeatures: { jsx: true } } },
  },
  {
    files: ['{exporter,scripts}/**/*.{ts,cts}'],
    ignores: ['scripts/preview/**'],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/consistent-type-imports': 'error',
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
    },
  },
  // The SDK marks the classic schema as deprecated, but it is the one that every Grafana can import.
  { files: ['exporter/grafana/dashboard.ts'], rules: { '@typescript-eslint/no-deprecated': 'off' } },
);
