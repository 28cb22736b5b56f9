import { anyOf } from './pattern.ts';

export interface TroubleKind {
  /** A sentence that quotes nothing from the log. */
  reason: string;
  /**
   * `outage`: code hardly ever causes it. `passing`: it passes, but a test can cause it too.
   * `unclear`: it mostly passes, but an endless loop looks the same as a slow machine.
   */
  nature: 'outage' | 'passing' | 'unclear';
  /** A build does not get over it, however long it goes on. */
  lasts?: true;
  pattern: RegExp;
}

/** Ways in which the machinery fails whatever the code says. Never a generic line, such as an exit code of 1. */
const KINDS: TroubleKind[] = [
  {
    reason: 'The disk was full',
    nature: 'outage',
    lasts: true,
    pattern: anyOf(
      /no space left on device|not enough space on the disk|disk quota exceeded|\bENOSPC\b(?!: System limit)|disk is full|enough free space in|running out of disk space/i,
      /设备上没有(?:剩余)?空间|磁盘空间不足|kein Speicherplatz mehr|nicht genug Speicherplatz|Aucun espace disponible sur le|No queda espacio en el|Não há espaço disponível no|デバイスに空き領域がありません|장치에 남은 공간이 없음|не осталось свободного места/i,
    ),
  },
  {
    reason: 'The build machine failed',
    nature: 'outage',
    pattern: anyOf(
      /Job failed \(system failure\)|pods? \S+ (?:not found|was evicted)|pod (?:\S+ )?status is .?failed|input\/output error|Cannot connect to the Docker daemon|error during connect:|timed out waiting for pod|node was low on resource/i,
      /ChannelClosedException|AgentOfflineException|RemovedNodeListener|Agent (?:went offline|was removed)|Unexpected termination of the channel/i,
      /seems to be removed or offline|runner has received a shutdown signal|lost communication with the server|stale file handle/i,
      /^ERROR: Preparation failed|Job failed: prepare environment|error dialing backend|unable to upgrade connection|etcdserver: |Error response from daemon: (?:No such container|.{0,200}context deadline)|sccache: error: (?:Server startup|Timed out|failed to connect)/i,
    ),
  },
  {
    reason: 'The network was down',
    nature: 'outage',
    pattern: anyOf(
      /temporary failure (?:in name resolution|resolving)|\bE(?:AI_AGAIN|NETUNREACH|HOSTUNREACH)\b|network is unreachable|no route to host|server misbehaving/i,
      /域名解析(?:暂时失败|出现暂时性错误)|网络不可达|Temporärer Fehler bei der Namensauflösung|Netzwerk ist nicht erreichbar|Échec temporaire dans la résolution|Fallo temporal en la resolución|名前解決に一時的に失敗|Временный сбой в разрешении/i,
    ),
  },
  {
    reason: 'A process was killed, most likely for lack of memory',
    nature: 'passing',
    pattern: anyOf(
      /\bSIGKILL\b|signal:? (?:9\b|killed)|Killed signal terminated|^Killed$|\d Killed\b|OOMKilled|exit(?:ed with)? (?:code|status):? 137\b/i,
      /cannot allocate memory|insufficient memory for the Java|daemon disappeared unexpectedly|LLVM ERROR: out of memory/i,
      /memory allocation of \d+ bytes failed|virtual memory exhausted|out of memory(?: allocating|, malloc failed)|temporarily unavailable \(os error 11|Out of memory: Kill|无法分配内存|fork: (?:retry: )?Resource temporarily unavailable/i,
    ),
  },
  {
    reason: 'An image could not be pulled',
    nature: 'passing',
    pattern: /failed to pull image|ImagePullBackOff|ErrImagePull|error pulling image/i,
  },
  {
    reason: 'A connection failed',
    nature: 'passing',
    pattern: anyOf(
      /could(?: not|n't) resolve (?:host|proxy)|failed to connect to (?!localhost|127\.)\S+ port|use of closed network connection/i,
      /dial tcp (?!127\.|\[::1\]|localhost)\S+ connect: connection refused|invalid index-pack output|error (?:reading|decoding) (?:a |response )?body/i,
      /connection (?:timed out|reset|closed by)|\bE(?:TIMEDOUT|CONNRESET|SOCKETTIMEDOUT)\b|socket hang up|early EOF|remote end hung up|RPC failed|unexpected disconnect|unexpected EOF(?! while (?!reading))/i,
      /network failure seems to have happened|error sending request for url|failed to (?:resolve|lookup) address|transfer closed with|HTTP\/2 stream \d+ was (?:not closed|reset)|Connection failed \[IP|IO error occurred when talking to the server|Could not create connection to/i,
      /i\/o timeout|TLS handshake timeout|(?:read|connect|operation|resolving) timed out|timeout was reached|Client\.Timeout exceeded|gnutls_handshake\(\) failed|SSL_ERROR_SYSCALL|SSL connect error/i,
      /empty reply from server|remote end closed connection|connection (?:aborted|broken|closed before|was reset|closed prematurely)|other side closed|failed to respond|(?:Get|Head|Post|Put|Patch) "http[^"]+": (?:EOF|context deadline)|premature (?:end of Content|EOF|close)|IncompleteRead|end of response with \d+ bytes/i,
      /unable to resolve host address|getaddrinfo ENOTFOUND|UnknownHostException|ECONNREFUSED (?!127\.|::1|localhost|0\.0\.0\.0)[\w[]|connect to host (?!localhost|127\.)\S+ port \d+: connection refused|kex_exchange_identification/i,
      /GnuTLS recv error|TLS connection was non-properly|OpenSSL SSL_(?:read|connect|write)|SSL error: (?:syscall|unknown error)|(?:recv|send) failure:|failure when receiving data|operation too slow|(?:write tcp|client_loop:).{1,100}broken pipe|http2: (?:server sent GOAWAY|client connection)|stream error: stream ID|error in the HTTP2 framing|UND_ERR_(?:CONNECT|HEADERS|BODY)_TIMEOUT|ERR_SOCKET_TIMEOUT|expected flush after ref listing/i,
      /无法解析主机|连接超时|连接被对[方端]重[设置]|(?:Host|Rechner).{1,100}nicht aufgelöst werden|Wartezeit für die Verbindung ist abgelaufen|Verbindung wurde vom Kommunikationspartner zurückgesetzt|impossible de résoudre l.adresse|Connexion (?:terminée par expiration|ré-?initialisée par)|no se pudo resolver la dirección|接続がタイムアウトしました|не удаётся разрешить адрес/i,
    ),
  },
  {
    reason: 'A download failed',
    nature: 'passing',
    pattern:
      /unknown git error occurred|failed to download from|(?:Up|Down)loading artifacts.{1,60}\.\.\. (?:error|5\d\d)|hash sum mismatch|mirror sync in progress|at least one invalid signature was encountered/i,
  },
  {
    reason: 'A service was down or busy',
    nature: 'passing',
    pattern: anyOf(
      /\b50[0234]:? \(?(?:Internal Server Error|Bad Gateway|Service (?:Temporarily )?Unavailable|Gateway Time-?out)|429:? \(?Too Many Requests|toomanyrequests|rate limit (?:exceeded|reached)/i,
      /currently unable to handle this request|returned error: (?:5\d\d|408|429)|couldn't respond to your request in time|unexpected HTTP status: 5\d\d|batch response: (?:Fatal error: )?Server error/i,
      /(?:\bHTTP(?:\/[\d.]+| status| error| response)?|(?:status|return|response|error)[ _]?code(?: is)?|\bstatus|\b(?:responded|failed) with|, got|\berror)["':= (]{1,4}(?:50[234]|52[0-4]|429)\b(?![.,:]\d)|\bcode E(?:50[0234]|429)\b/i,
      /\bBad Gateway\b|\bGateway Time-?out\b|\bService (?:Temporarily )?Unavailable\b|\b5\d\d Server Error|too many 5\d\d error responses|HTTP(?: status| error)?(?: code)?:? 500\b|LFS: Server error|GitLab is not responding|Internal API (?:unreachable|error \(5)|secondary rate limit|Please reduce your request rate/i,
    ),
  },
  {
    reason: 'The workspace was damaged or locked',
    nature: 'passing',
    pattern:
      /fatal: bad object|\.lock': File exists|(?:object file|loose object) .{1,120} is (?:empty|corrupt)|could not get lock \/var|timeout waiting to lock|text file busy|being used by another process|shallow file has changed/i,
  },
  {
    // Other internal compiler errors come back with the same input.
    reason: 'The compiler crashed or its cache was damaged',
    nature: 'unclear',
    pattern:
      /panicked at .{0,300}compiler\/rustc_(?:query_system|incremental|metadata)|incremental compilation error|(?:rustc|clang|ld)\b.{0,500}(?:\bSIG(?:SEGV|BUS)\b|terminated with signal)/i,
  },
  {
    // rustc's first note is otherwise the linker's own complaint.
    reason: 'The linker stopped without saying why',
    nature: 'unclear',
    pattern: /= note: collect2: error: ld returned 1/,
  },
  {
    reason: 'The job was stopped from outside',
    nature: 'unclear',
    pattern: /(?:Job failed: .{0,40}|completed with |returned )exit code 143\b/,
  },
  {
    reason: 'The job ran out of time',
    nature: 'unclear',
    pattern:
      /execution took longer than|exceeded the maximum (?:execution )?time|Timeout has been exceeded|Build timed out|No output has been received|Too long with no output/i,
  },
];

export const troubleKindOf = (line: string): TroubleKind | undefined =>
  KINDS.find(({ pattern }) => pattern.test(line));
