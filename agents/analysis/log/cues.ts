import { anyOf } from './pattern.ts';

/**
 * The kinds of line that compilers, test runners and build servers print. Each kind has one set of fitted
 * weights, so a tool that the fitting never saw is understood once its wording is listed under the right kind.
 * Patterns see at most 500 characters, without indentation. A prefix such as `[ERROR] ` is matched on its own.
 */
export const CUES = {
  failedTest: anyOf(
    /^(?:--- FAIL|FAIL(?:ED)?[: ]+(?!\d+ |TEST SUMMARY|\((?:errors|failures)=)\S|not ok\b|\[ *(?:FAIL(?:ED)?|Fail|fail|err|-) *\]|[✖✗✘×✕] (?!\d+ problem|.*did not run success|Encountered error|Failed to build)|● (?!Console)|(?:Failure|Error):$|(?:Failure|Error) (?:→|->))/,
    /^(?:\d+\) (?:\S|$)|_{3,} \S.* _{3,}$|---- \S+ stdout ----|ERROR: \w+ \(|ERROR in \(|Failed \S+ \[|Test Failed at|# +Failed test|• (?:Failure|\[FAILED))/,
    /^(?:(?:[-─]+ )?(?:\d+\. )?(?:Failure|Error):? .*\(@?'?test|\*\*\* \[err\]|Test (?:Case )?.* failed\b|TEST FAILED)/,
    /^(?!> Task |:\S+ FAILED|BUILD |\w+ build FAILED).*\S (?:\.\.\. ?)?FAILED:?(?:$| \(| +\[ *\d+%)|\*\*\* ?(?:FAILED|Failed)|\*failed\*|<<< (?:FAILURE|ERROR)|(?:\.\.\.|:) +(?:FAIL|ERROR)(?:$| \()|\[(?:FAIL|FAILED|E)\]$|:\d+: Failure$/,
  ),
  failureList: anyOf(
    /^(?:=* ?(?:FAILURES|ERRORS) ?=*|[Ff]ailures:|Failed(?: tests| examples)?:|Errors:|Tests in error:|\d+ failing|\* What went wrong:|Offenses:)$/,
    /^(?:There (?:was|were) \d+ (?:failure|error)|The following (?:tests FAILED|build commands failed)|Summary of all failing|Failing (?:tests|Scenarios):)/,
    /^(?:=+ short test summary|Test Summary Report|FAILED TEST SUMMARY|COMPILATION ERROR|Your requirements could not be resolved)/,
  ),
  assertion: anyOf(
    /[Aa]ssert(?:ion)?(?:Error|Failed| failed|ing that)|Assertion .* failed|XCTAssert|Assert\.\w+\(\) Failure|ComparisonFailure|Failure\/Error|Error Trace:/,
    /^(?:E {2,}\S|>? *(?:assert(?:[ (]|[\w.!]+\()|expect\()|(?:[-+#] +)?(?:(?:[Ee]xpected|[Aa]ctual|Received(?! \d)|Which is|But was|but got)\b|(?:[Gg]ot|[Ww]ant|left|right) ?:))/,
    /\b[Ee]xpected\b.{1,200}\b(?:but|got|to (?:be|equal|eq|have|match))\b|\bgot\b.{1,200}\bwant\b/,
  ),
  /** A compiler's or linter's error. */
  diagnostic: anyOf(
    /[:(]\d+(?:[:,-]\d+){0,2}\)? ?:? (?:- )?(?:fatal )?[Ee]rror\b|^error(?:\[\w+\]| [A-Z]+\d+): |: error [A-Z]+\d+|^e: |^\d+:\d+\s+(?:error|✖)|\.\w+:\[\d+,\d+\] /,
    /:\d+:\d+: (?:[CEFW]: |[CEFW]\d{3,4}\b)|^\^-* SC\d|undefined reference to|^Undefined symbols|^CMake Error|^ERROR in [.\w]|^! [A-Z]|\b(?:Parse|Fatal) error:|^SyntaxError|^❌/,
    /^(?:vet: )?\S+\.go:\d+:\d+: |^\S+\.\w+: ?\d+(?::\d+)?:? [A-Z]{1,4}\d{3,4}\b|^\S+:\d+: \*\*\* |^\S+\.(?:scala|java):\d+: (?!warning)|\bl?ld(?:\.\w+)?: (?:error: )?(?:cannot find|unable to find|undefined|library not)|: multiple definition of/,
  ),
  exception: anyOf(
    /\w(?:Error|Exception)(?::|$| \()|Error \[ERR_\w+\]: |^\*\* (?:\(|exception)|^panic: |panicked at|^Traceback \(most|^Exception(?: in thread|:)|^Caused by:|^stack traceback|\([\w:]+Error\)$/,
    /Segmentation fault|core dumped|Sanitizer:|DATA RACE|\b[Uu]n(?:caught|handled) (?:exception|error)/,
  ),
  /** A check says what it has found, or a tool why it cannot go on, without calling it an error. */
  verdict: anyOf(
    /^(?:\* What went wrong:|[Ww]ould reformat|Would reformat:|Diff in |diff (?:--git |-u )?\S+ \S+$|reformatted \S|Fixing \S|- hook id: |go: (?!downloading|finding|extracting|added|upgraded|found|warning)|g?make(?:\[\d+\])?: \*\*\* No )|\.{4}Failed$|:\d+: \S+ ==> /,
    /\b(?:needs? (?:re)?formatting|not (?:properly |correctly )?formatted|incorrectly (?:sorted|formatted)|(?:[Ff]ormat(?:ting)?|style|lint) (?:violations|issues|errors)|import cycle not allowed|conflict is caused by)/,
    /[Cc]overage.{1,80}(?:not met|not reached|does not meet|is less than|below)|^CONFLICT \(|(?<!that )\b(?:is|are) (?:out of (?:date|sync)|not up.to.date)|^No tests? (?:files )?found|\.\w+:\d+: WARNING: |: (?:unbound variable|syntax error\b.*|Permission denied|not found)$/,
  ),
  errorLabel:
    /^(?:\S{1,40} ){0,2}\W{0,3}(?:error|fatal|err|fail|failure)(?: ?[:!\]]| in | at )|^npm (?:error|ERR!)|^ERR_PNPM_|^E: |^curl: \(\d|command not found$|: no such file or directory$/i,
  errorWord: /\berrors?\b(?![-_./=])/i,
  failWord: /\bfail(?:ed|ure|ures|s|ing)?\b(?![-_/=])/i,
  complaint:
    /\b(?:cannot|can't|not (?:in|allowed|supported|permitted|installed|set)|illegal|unsupported|could ?n[o']t|unable to|not found|no such|does ?n[o']t|did ?n[o']t|is not|invalid|missing|undefined|unknown|unexpected|denied|refused|timed out|mismatch|conflict|violat|unresolved|incorrect|must be|please)/i,
  location:
    /^(?:--> )?[\w./\\@:-]{1,200}\.\w{1,8}[:(]\[?\d+|^\d+:\d+\s|\b(?:at|on) line \d+|^In \S+ line \d+:|^l\.\d+ /,
  frame:
    /^(?:[Aa]t:? \S.*[\d)](?: \{)?$|File ".*", line \d|from \S+:\d+:in|#\d+ |\d+: +(?:0x|\S+::)|# \S+:\d+|\.\.\. \d+ more)|:\d+:in |: in function| \+0x[\da-f]+$|^\S+\(\{?0x[\da-f]+.*\)$|^created by \S/,
  library:
    /\/lib\/python[\d.]+\/|\/rustc\/|\/go\/src\/(?:testing|runtime)\/|^(?:created by )?(?:testing|runtime)\.|\d: +(?:core|std|__rustc)::|at java\.base|node_modules|site-packages|\/gems\/|\/vendor\/|\binternal\/|at (?:java|sun|jdk|org\.(?:junit|gradle|apache))\./,
  pointer: /^--> |^[|\s]*~*\^[~^]*(?: |$)|^>? ?\d* *\|(?: |$)/,
  difference: /^(?:[-+](?![-+=])|@@ |--- \S|\+\+\+ |[Dd]iff )/,
  warning: /\bwarn(?:ing)?s?\b|deprecat|\bnotice\b/i,
  success: anyOf(
    /^(?:ok\b|[✓✔√]|PASS|--- (?:PASS|SKIP)|=== RUN|\[ *(?:OK|RUN|ok|\+) *\]|Success)/,
    /\b(?:PASS|PASSED|SKIPPED|SUCCESS|UP-TO-DATE|[Ss]uccessfully|[Pp]assed|OK|ok|done)\b[ .!]{0,4}(?:$|\d|\[|\()|\b(?:Failures: 0, Errors: 0|0 (?:failed|failures)(?!, [1-9]\d* err))/,
  ),
  progress: anyOf(
    /^(?:Download|Install|Compiling|Building|Fetch|Get:|Unpacking|Setting up|Selecting|Preparing|Collecting|Using|Resolving|Receiving|Cloning)/,
    /^(?:[Cc]hecking|Requirement|Running|Processing|remote:|-- |- Install|> Task |[.sSFE*]{8})|\d%|\b[kKM]i?B\b/,
  ),
  chatter: /\b(?:INFO|DEBUG|TRACE)\b|\[(?:info|debug)\]|\d\d:\d\d:\d\d/,
  tally:
    /\b[1-9]\d* (?:\w+ )?(?:failed|failures?|failing|errors?|problems?|offenses?)\b|\b(?:Failures|Errors|Failed): +[1-9]/,
  /** A tool says that it gave up, without saying why. */
  givingUp: anyOf(
    /^g?make(?:\[\d+\])?: \*\*\* (?!No )|^(?:rake aborted|ninja: build stopped|FAILURE: Build|FAIL$|Aborted|error Command failed)|BUILD FAIL/,
    /^error: (?:[Cc]ould not compile|aborting due|build failed|test failed)|recipe for target|non-zero (?:exit|code)|^(?!.*(?:signal|SIG[A-Z]+)).{0,300}\b[Ee]xit(?:ed)?(?: with)?(?: exit| error)? (?:status|code):? \(?[1-9]\d*\W*$/,
    /Failed to execute goal.*(?:There (?:are|was a) test failures|Compilation failure|Command execution failed)|^> (?:Compilation (?:failed|error)|There were failing tests|Process 'command)|^> Task \S+ FAILED|^FAILED(?:: \S+\.o\b| \(\w+=)|^FAIL\t|TestsFailedException|Compilation failed$/,
    /CalledProcessError|^Error: Command failed|[Cc]ommand failed with|InvocationError|did not (?:complete|run|exit) successfully|ELIFECYCLE|ERR_PNPM_RECURSIVE|subprocess-exited-with-error|metadata-generation-failed|Failed (?:building wheel|to build)|Could not build wheels|Encountered error while|ResolutionImpossible/,
    /^error: (?:failed to run custom build|linking with|command '.*' failed)|^compilation terminated|Build failed in \d|collect2: error: ld returned|linker command failed|^The following tests FAILED|Error is not recoverable|Child returned status|^Errors while running CTest|Configuring incomplete|evaluation failed :\(|: commands failed$|^(?:code (?:E[A-Z\d]+|\d+)|errno \S+|syscall \w+|path \/\S*|command (?:failed|sh -c .*))$/,
    /[Nn]o test report files were found|Error when executing \w+ post condition|No artifacts found that match|No files were found with the provided path|^ERROR: No files to upload/,
  ),
  advice: anyOf(
    /(?:^|^-> |\] )\[Help \d\]|^Run .npm help|^Usage:$|[Rr]e-run Maven|[Ff]or more information|full stack trace|^(?:> )?Run with --|^\* (?:Try|Get more help)|^info Visit|resume the build with|^Total time:/,
    /complete log of this run|not a problem with npm|_logs\/.*debug|not a problem with pip|See above for|^To fix this you could|Please refer to .*(?:surefire|dump)|RUST_BACKTRACE|^Node\.js v\d/,
  ),
  rule: /^[-=_*#~ ]{6,}$/,
  command: /^(?:\$ |\+{1,2} [a-z./]|##\[group\]Run |\[command\]|Step \d+\/\d+ : |#\d+ \[.{1,40}\] RUN )/,
  stepPassed: /\bexited with 0\.$|^(?:Uploading artifacts|Saving cache) for successful job/,
  /** The build server says that a step, or the build, has failed. */
  stepFailed: anyOf(
    /^The command .*(?:exited with [1-9]|failed)|" (?:failed and )?exited with [1-9]\d*(?: during .*)?\.$|Process completed with exit code [1-9]/,
    /^ERROR: Job failed|^Exited with code|script returned exit code [1-9]|marked build as failure|^Failed in branch /,
    /^(?:Bash|Cmd\.exe|PowerShell|Script) (?:exited|failed) with (?:exit )?code|The command exited with status [1-9]|^Process exited with code [1-9]|^The process '.*' failed with exit code|^The operation was canceled/,
  ),
} satisfies Record<string, RegExp>;

export type Cue = keyof typeof CUES;

/** What a build server prints about itself in every build. */
export const BOILERPLATE = anyOf(
  /^(?:\[Pipeline\] |##\[endgroup\]|travis_(?:time|fold):|section_(?:start|end):|Finished: [A-Z]+$|Done\. Your build|Your build has been stopped)/,
  /^(?:Cleaning up (?:project directory|file based|orphan)|(?:real|user|sys)\t\d)/,
);

/** Jenkins and GitLab tidy up first and only then say that the build failed, so this is where it really ended. */
export const AFTERMATH =
  /\(Declarative: Post Actions\)|^Post stage$|skipped due to earlier failure|^Running after[_ ]script|^Uploading artifacts for failed job|^Post job cleanup|^Performing Post build task|^\[PostBuildScript\]|^Running (?:global |plugin |local )?(?:post-command|pre-exit) hook/;

/** From here on, npm says only that a script has failed, which has itself said why. */
export const NPM_SCRIPT_FAILED =
  /ELIFECYCLE|Lifecycle script|Test failed\. +See above|^npm ERR! (?:Linux|Darwin|argv) /;

/** The next stage of a Jenkins pipeline: the work goes on after all. */
export const NEXT_STAGE = /^\[Pipeline\] \{ \(/;

/** A log level, npm's label, a parallel branch, a container's name or a Docker build step, before what the tool itself said. */
export const PREFIX =
  /^(?:(?:##)?\[[\w .:/+-]{1,40}\](?: |$)|##\[\w+\]|npm (?:error|ERR!)(?: |$)|#\d+ \d+\.\d+ |[a-z][\w.-]{0,40} +\| ){1,3}/;
