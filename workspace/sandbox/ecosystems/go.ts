import { anyOf, type Ecosystem } from './ecosystem.ts';

export const go: Ecosystem = {
  name: 'go',
  markers: ['go.mod'],
  dependencyFiles: /(^|\/)go\.(mod|sum|work|work\.sum)$/,
  // The second step only fills the build cache: `true` stands in for each test binary.
  install: 'go mod download\ngo test -exec=true ./... >/dev/null 2>&1 || true',
  online: (registry) => ({ GOPROXY: registry }),
  offline: { GOPROXY: 'off', GOFLAGS: '-count=1' },
  runner: () => ({
    test: 'go test -json ./... "$@"',
    select: (tests) => [`-run=^(${anyOf(tests.map(({ name }) => name.replace(/\/.*/s, '')))})$`],
  }),
};
