import { distinct, type Ecosystem, REPORTS } from './ecosystem.ts';

export const pip: Ecosystem = {
  name: 'pip',
  markers: ['pyproject.toml', 'setup.py', 'requirements.txt'],
  dependencyFiles:
    /(^|\/)(pyproject\.toml|setup\.(py|cfg)|[\w.-]*(requirements|constraints)[\w.-]*\.txt|requirements\/[^/]+\.txt)$/,
  // The project itself is only linked, so that each commit's own code is what gets tested.
  install: `python3 -m venv ~/venv
for file in requirements.txt requirements[-_]dev.txt requirements[-_]test*.txt dev[-_]requirements.txt \\
  test[-_]requirements.txt requirements/test*.txt tests/requirements.txt; do
  if [ -f "$file" ]; then pip install --requirement "$file"; fi
done
if [ -f setup.py ] || grep -Eqs '^\\[(project|build-system)\\]' pyproject.toml; then
  pip install --editable '.[test,tests,testing,dev]'
fi
for group in $(sed -En '/^\\[dependency-groups\\]/,/^\\[/s/^(tests?|testing|dev) *=.*/\\1/p' pyproject.toml 2>/dev/null); do
  pip install 'pip>=25.1'
  pip install --group "$group"
done
pip install pytest`,
  online: (registry) => ({
    PIP_INDEX_URL: registry,
    PIP_TRUSTED_HOST: registry.startsWith('http:') ? new URL(registry).host : '',
    PIP_NO_CACHE_DIR: '1',
    PIP_DISABLE_PIP_VERSION_CHECK: '1',
    PIP_QUIET: '1',
    // The checkout has no tags to take a version from.
    SETUPTOOLS_SCM_PRETEND_VERSION: '999',
  }),
  runner: () => ({
    test: `python3 -m pytest --junitxml=${REPORTS}/pytest.xml "$@"`,
    select: (tests) => [
      '-k',
      distinct(tests.map(({ name }) => /\w+/.exec(name)?.[0] ?? 'test')).join(' or '),
    ],
  }),
};
