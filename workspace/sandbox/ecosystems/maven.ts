import { distinct, type Ecosystem, PROXY_PORT } from './ecosystem.ts';

const settings = (more: string) => `cat >~/.m2/settings.xml <<END
<settings>
  <mirrors><mirror><id>listed</id><mirrorOf>*</mirrorOf><url>$MAVEN_REGISTRY</url></mirror></mirrors>
  ${more}
</settings>
END`;

const proxy = (protocol: string) =>
  `<proxy><id>${protocol}</id><protocol>${protocol}</protocol><host>127.0.0.1</host><port>${PROXY_PORT}</port></proxy>`;

export const maven: Ecosystem = {
  name: 'maven',
  markers: ['pom.xml'],
  dependencyFiles: /(^|\/)(pom\.xml$|\.mvn\/)/,
  // Surefire fetches its part for JUnit or TestNG only as it starts the tests. So they start, on a Java that does nothing.
  install: `mkdir -p ~/.m2 /tmp/idle/bin
${settings(`<proxies>${proxy('https')}${proxy('http')}</proxies>`)}
mvn --batch-mode --quiet test-compile
echo '#!/bin/sh' >/tmp/idle/bin/java
chmod +x /tmp/idle/bin/java
mvn --batch-mode --fail-never test -Djvm=/tmp/idle/bin/java -DforkCount=1 -Dmaven.test.failure.ignore >/dev/null
${settings('<offline>true</offline>')}`,
  online: (registry) => ({ MAVEN_REGISTRY: registry.replaceAll('&', '&amp;') }),
  runner: () => ({
    test: 'mvn --batch-mode --fail-at-end test "$@"',
    // Whole classes, since a report may give a method's display name.
    select: (tests) => [
      `-Dtest=${distinct(tests.map(({ class_name }) => `${class_name.replace(/\$.*|.*\./g, '')}*`))}`,
      '-DfailIfNoTests=false',
      '-Dsurefire.failIfNoSpecifiedTests=false',
    ],
  }),
};
