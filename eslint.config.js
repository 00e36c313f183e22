import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['build*/'] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: 'error',
      'max-len': ['error', 120],
      'no-shadow': 'error',
      'no-var': 'error',
      'prefer-const': 'error',
    },
  },
  {
    files: ['reports/**'],
    languageOptions: { globals: globals.browser },
    rules: {
      // Nothing from a result file may be parsed as markup.
      'no-restricted-properties': [
        'error',
        ...['innerHTML', 'outerHTML', 'insertAdjacentHTML'].map((property) => ({ property })),
      ],
    },
  },
  // These hand functions to the browser too.
  { ignores: ['reports/**'], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
