import { describe, expect, it } from 'vitest';
import { checkFile, NO_RULES } from '../index.ts';

const found = (path: string, text: string, added?: number[]) => {
  const { findings, unchecked } = checkFile({ path, text, added }, NO_RULES);
  expect(unchecked).toBeUndefined();
  return findings;
};

const [SQL, SHELL, CODE, OBJECTS] = [
  'sql-injection',
  'command-injection',
  'code-injection',
  'unsafe-deserialization',
];

/** Each case is the body of a function that handles a request, with ` ¶ ` for its line breaks. */
function cases(path: string, wrap: (body: string) => string, guilty: string[][], innocent: string[]) {
  const rulesOf = (body: string) => found(path, wrap(body.replaceAll(' ¶ ', '\n'))).map(({ rule }) => rule);
  it.each(guilty)('%s: %s', (rule, body) => expect(rulesOf(body)).toEqual([rule]));
  it.each(innocent)('passes: %s', (body) => expect(rulesOf(body)).toEqual([]));
}

describe('Python', () =>
  cases(
    'shop/views.py',
    (body) =>
      `import os, pickle, subprocess\nimport subprocess as sp\nfrom os import system as sh\nLIMIT = 5\n\ndef view(request, name, count: int):\n${body.replace(/^/gm, '    ')}\n`,
    [
      [SQL, `q = "SELECT * FROM a WHERE b = '" + name + "'" ¶ cur.execute(q)`],
      [SQL, `q = "SELECT * FROM a WHERE b = %s" % name ¶ cur.execute(q)`],
      [SQL, `q = f"""SELECT * ¶ FROM a ORDER BY {request.GET['by']}""" ¶ return db.execute(text(q)).all()`],
      [SQL, `q = "DELETE FROM a WHERE b = {b}".format(b=request.POST.get("b")) ¶ User.objects.raw(q)`],
      [SQL, `q = "SELECT 1 FROM a" ¶ if name: ¶     q += f" WHERE b LIKE '%{name}%'" ¶ cur.execute(q)`],
      [
        SQL,
        `w = [] ¶ for k in request.args: ¶     w.append(k + " = 1") ¶ cur.execute("SELECT 1 FROM a WHERE " + " AND ".join(w))`,
      ],
      [
        SQL,
        `ids = ",".join(f"'{i}'" for i in request.json["ids"]) ¶ cur.execute(f"SELECT 1 FROM a WHERE b IN ({ids})")`,
      ],
      [SQL, `b = request.args["b"] ¶ if b not in GOOD: ¶     log(b) ¶ cur.execute("SELECT 1 FROM " + b)`],
      [
        SHELL,
        `h = request.args.get("h", "").strip() ¶ if not h: ¶     return ¶ subprocess.run( ¶   "ping " + h, ¶   shell=True)`,
      ],
      [SHELL, `sp.check_output(["bash", "-c", f"ls {request.form['d']}"])`],
      [SHELL, `a, b = request.GET["a"], 1 ¶ sh("ls %s" % (a,))`],
      [SHELL, `if (c := request.args.get("c")): ¶     with os.popen(c) as p: ¶         pass`],
      [
        SHELL,
        `try: ¶     c = json.loads(request.body)["c"] ¶ except KeyError: ¶     c = "ls" ¶ os.system(c)`,
      ],
      [CODE, `data = await request.json() ¶ return {"a": eval(data["sum"])}`],
      [OBJECTS, 'return pickle.loads(request.body)'],
      [OBJECTS, `raw = base64.b64decode(request.COOKIES["c"]) ¶ pickle.load(io.BytesIO(raw))`],
      [OBJECTS, 'yaml.load(request.data)'],
      [SHELL, `os.system("head -c " + re.sub("^(0|-)", "", request.GET["size"]))`],
    ],
    [
      `q = "SELECT * FROM a WHERE b = %s" ¶ cur.execute(q, [request.GET["b"]])`,
      `cur.execute(f"SELECT * FROM {name} WHERE a = {count} AND b = '{STATE}' LIMIT {LIMIT}")`,
      `n = int(request.GET["n"]) ¶ cur.execute(f"SELECT * FROM a WHERE n = '{n}'")`,
      `cur.execute("SELECT * FROM a WHERE n = %d" % request.json["n"])`,
      `b = request.GET["b"] ¶ if b not in ("x", "y"): ¶     abort(400) ¶ cur.execute("SELECT 1 FROM a ORDER BY " + b)`,
      `b = request.GET["b"] ¶ if b not in GOOD: ¶     b = "id" ¶ cur.execute("SELECT 1 FROM a ORDER BY " + b)`,
      `b = request.GET["b"] ¶ b = b if b in GOOD else "id" ¶ cur.execute("SELECT 1 FROM a ORDER BY " + b)`,
      `b = COLUMNS.get(request.GET["b"], "id") ¶ cur.execute("SELECT 1 FROM a ORDER BY " + b)`,
      `b = request.GET["b"] ¶ q = "SELECT 1 FROM " + b ¶ assert b in TABLES ¶ cur.execute(q)`,
      `marks = ",".join("?" for _ in request.json) ¶ cur.execute(f"SELECT 1 FROM a WHERE b IN ({marks})", request.json)`,
      `marks = ",".join(["%s"] * len(request.json)) ¶ cur.execute(f"SELECT 1 FROM a WHERE b IN ({marks})", request.json)`,
      `cur.execute(sql.SQL("SELECT 1 FROM {}").format(sql.Identifier(request.GET["t"])))`,
      `log.info("SELECT * FROM a WHERE b = '" + name + "'")`,
      `subprocess.run(["ping", request.args["h"]])`,
      `subprocess.run(["sh", "-c", 'ping "$1"', "sh", request.args["h"]])`,
      `subprocess.run("ping " + shlex.quote(request.args["h"]), shell=True)`,
      'subprocess.run(name, shell=True)',
      `c = request.args["c"] ¶ c = "uptime" ¶ os.system(c)`,
      `h = request.args["h"] ¶ if not re.fullmatch(r"[a-z]+", h): ¶     raise Bad() ¶ os.system("ping " + h)`,
      `n = request.args.get("n", type=int) ¶ os.system(f"sleep {n}")`,
      `ast.literal_eval(request.body) ¶ model.eval(request.body) ¶ json.loads(request.body)`,
      `eval = rules.pick ¶ eval(request.body)`,
      `request = load_job() ¶ pickle.loads(request.body)`,
      `pickle.loads(cache.get(request.GET["k"]))`,
    ],
  ));

describe('JavaScript and TypeScript', () =>
  cases(
    'src/routes.ts',
    (body) =>
      `import { exec, spawn, execSync as sync } from 'node:child_process';\nconst cp = require('child_process');\nconst run = promisify(exec);\napp.get('/', async (req, res, name: string, count: number) => {\n${body}\n});\nconst TABLE = 'a';\n`,
    [
      [SQL, "const q = `SELECT * FROM a WHERE b = '${name}'`; ¶ await db.query(q);"],
      [
        SQL,
        "const { id } = req.params; ¶ let q = 'SELECT * FROM a'; ¶ q += ' WHERE id = ' + id; ¶ db.all(q, () => {});",
      ],
      [SQL, "await pool.query<Row>({ text: 'SELECT 1 FROM ' + (req.query.t as string) });"],
      [SQL, "knex('a').whereRaw(`b = ${req.body?.b ?? 1}`);"],
      [
        SQL,
        "const w = []; ¶ if (req.query.b) w.push(`b = ${req.query.b}`); ¶ db.query(`SELECT 1 FROM a WHERE ${w.join(' AND ')}`);",
      ],
      [
        SHELL,
        "const host = req.query.host; ¶ if (typeof host !== 'string') return; ¶ exec('ping ' + host, () => {});",
      ],
      [SQL, 'db.query(req.body.sql);'],
      [SQL, "let sql = 'SELECT 1 FROM a'; ¶ if (count) sql = req.body.q; ¶ db.query(sql);"],
      [SHELL, 'await run(`ls ${req.body.dir}`);'],
      [SHELL, 'sync(req.headers["x-cmd"]);'],
      [SHELL, "cp.spawn('sh', ['-c', req.body.c]);"],
      [SHELL, "spawn('ls', [req.body.c], { shell: true });"],
      [SHELL, "require('child_process').exec('ls ' + req.query.d);"],
      [SHELL, 'req.body.files.forEach((file) => exec(`rm ${file}`));'],
      [SHELL, "let c = req.query.c; ¶ { const c = 'ls'; } ¶ setTimeout(() => exec(c));"],
      [
        SHELL,
        "let c = 'ls'; ¶ switch (name) { case 'a': c = req.query.c; break; default: break; } ¶ exec(c);",
      ],
      [CODE, 'for (const each of req.body.sums) res.send(eval(each));'],
      [CODE, "new Function('a', `return ${req.query.f}`);"],
      [OBJECTS, "require('node-serialize').unserialize(Buffer.from(req.cookies.p, 'base64').toString());"],
    ],
    [
      "db.query('SELECT * FROM a WHERE b = $1', [req.query.b]);",
      'db.query(sql`SELECT * FROM a WHERE b = ${req.query.b}`);',
      'db.query(`SELECT * FROM ${TABLE} WHERE b = ${count} AND c = ${Number(req.query.c)} AND d = ${+req.query.d}`);',
      "db.query('SELECT * FROM a WHERE b = ' + db.escape(req.query.b));",
      "db.query(mysql.format('SELECT * FROM a WHERE b = ?', [req.query.b]));",
      "if (!SORTS.includes(req.query.s)) return res.end(); ¶ db.query('SELECT 1 FROM a ORDER BY ' + req.query.s);",
      "const s = req.query.s === 'up' ? 'ASC' : 'DESC'; ¶ db.query('SELECT 1 FROM a ORDER BY b ' + s);",
      "const s = req.query.s; ¶ if (s && s !== 'a' && s !== 'b') throw new Error(); ¶ db.query('SELECT 1 FROM ' + s);",
      "const s = req.query.s; ¶ switch (s) { case 'a': case 'b': break; default: return; } ¶ db.query('SELECT 1 FROM ' + s);",
      "const s = req.query.s; ¶ const ok = /^\\w+$/.test(s); ¶ if (!ok) return; ¶ exec('ls ' + s);",
      "db.query(`SELECT 1 FROM a WHERE b IN (${req.body.ids.map(() => '?').join()})`, req.body.ids);",
      'User.query(req.query); ¶ User.where(req.body); ¶ cache.get(req.params.id); ¶ api.get(`/a?b=${req.query.b}`);',
      "db.query('UPDATE a SET ' + Object.keys(req.body).filter((k) => OK.has(k)).join(' = ?, '));",
      '/a(b)/.exec(req.url); ¶ pattern.exec(req.query.a);',
      "exec('ls ' + req.query.d.replace(/[^a-z]/g, ''));",
      "exec(COMMANDS[req.query.c]); ¶ spawn('ls', [req.query.d]); ¶ exec('ls ' + name);",
      "const c = req.query.c; ¶ { const c = 'ls'; exec(c); }",
      "const c = req.query.c; ¶ ['ls'].forEach((c) => exec(c));",
      'function exec(job) {} ¶ exec(req.body.job);',
      "{ const req = { query: { c: 'ls' } }; exec(req.query.c); }",
      '// eval(req.body.a) ¶ const help = `never ¶ eval(req.body.a)`;',
    ],
  ));

describe('Java', () =>
  cases(
    'src/main/java/com/example/demo/Orders.java',
    (body) =>
      `class Orders {\n@PostMapping("/a")\nvoid find(HttpServletRequest http, @RequestParam String name, @PathVariable Long id, @RequestBody Form form, @RequestParam Sort sort) {\n${body}\n}\nprivate final String table = "a";\nprivate JdbcTemplate jdbc;\n}\n`,
    [
      [SQL, `String q = "SELECT * FROM a WHERE b = '" + name + "'"; ¶ statement.executeQuery(q);`],
      [
        SQL,
        `StringBuilder q = new StringBuilder("SELECT * FROM a"); ¶ q.append(" ORDER BY ").append(form.getColumn()); ¶ jdbc.queryForList(q.toString());`,
      ],
      [
        SQL,
        `var q = String.format("delete from a where b = %s", http.getParameter("b")); ¶ try (var s = c.prepareStatement(q)) {}`,
      ],
      [SQL, `em.createQuery(""" ¶ from User where name = '%s'""".formatted(name));`],
      [SHELL, `String c = "ping " + http.getParameter("h"); ¶ Runtime.getRuntime().exec(c);`],
      [
        SHELL,
        `Runtime r = Runtime.getRuntime(); ¶ String[] c = {"/bin/sh", "-c", "ls " + name}; ¶ r.exec(c);`,
      ],
      [
        SHELL,
        `List<String> c = new ArrayList<>(); ¶ c.add("sh"); ¶ c.add("-c"); ¶ c.add(name); ¶ new ProcessBuilder(c).start();`,
      ],
      [SHELL, 'String c; ¶ if ((c = http.getHeader("c")) != null) Runtime.getRuntime().exec(c);'],
      [CODE, `ScriptEngine js = manager.getEngineByName("js"); ¶ js.eval(name);`],
      [
        OBJECTS,
        'try (ObjectInputStream in = new ObjectInputStream(http.getInputStream())) { in.readObject(); }',
      ],
      [
        OBJECTS,
        'byte[] b = Base64.getDecoder().decode(name); ¶ new java.io.ObjectInputStream(new ByteArrayInputStream(b));',
      ],
    ],
    [
      'jdbc.query("SELECT * FROM a WHERE b = ?", mapper, name);',
      `jdbc.update("DELETE FROM " + table + " WHERE b = '" + table + "' AND id = " + id + " OR id = " + form.getUserId() + " ORDER BY " + sort);`,
      'int n = parse(name); ¶ jdbc.update("DELETE FROM a WHERE id = " + n);',
      'if (!COLUMNS.contains(name)) throw new Bad(); ¶ jdbc.queryForList("SELECT 1 FROM a ORDER BY " + name);',
      'if ("a".equals(name) || "b".equals(name)) jdbc.queryForList("SELECT 1 FROM " + name);',
      'String c = switch (name) { case "a" -> "x"; default -> "y"; }; ¶ jdbc.queryForList("SELECT 1 FROM " + c);',
      'service.update(name); ¶ executor.execute(() -> log(name));',
      'new ProcessBuilder("ping", name).start(); ¶ Runtime.getRuntime().exec(new String[] {"ls", name});',
      'if (!name.matches("[a-z]+")) return; ¶ Runtime.getRuntime().exec("ping " + name);',
      'new ObjectInputStream(new FileInputStream("state.bin"));',
      'var in = new ObjectInputStream(http.getInputStream()); ¶ in.setObjectInputFilter(filter);',
    ],
  ));

describe('Go', () =>
  cases(
    'api/orders.go',
    (body) =>
      `package api\n\nimport (\n\t"fmt"\n\t"os/exec"\n)\n\nfunc (s *Server) find(r *http.Request, c *gin.Context, name string, id int64) {\n${body}\n}\n\nconst table = "a"\n`,
    [
      [SQL, `q := fmt.Sprintf("SELECT * FROM a WHERE b = '%s'", name) ¶ rows, err := s.db.Query(q)`],
      [
        SQL,
        `q := "SELECT * FROM a" ¶ if b := r.URL.Query().Get("b"); b != "" { ¶ q += " ORDER BY " + b ¶ } ¶ s.db.QueryContext(ctx, q)`,
      ],
      [
        SQL,
        `var q strings.Builder ¶ q.WriteString("SELECT 1 FROM ") ¶ fmt.Fprintf(&q, "%s", mux.Vars(r)["t"]) ¶ s.db.Exec(q.String())`,
      ],
      [SQL, `s.db.Where("name = " + c.Query("n")).Find(&all)`],
      [SHELL, `h := r.FormValue("h") ¶ out, _ := exec.Command("sh", "-c", "ping "+h).Output()`],
      [
        SHELL,
        `var in Job ¶ if err := json.NewDecoder(r.Body).Decode(&in); err != nil { ¶ return ¶ } ¶ exec.CommandContext(ctx, "bash", "-c", in.Script)`,
      ],
      [
        SHELL,
        `args := []string{"-c"} ¶ args = append(args, c.PostForm("s")) ¶ go exec.Command("/bin/sh", args...).Run()`,
      ],
    ],
    [
      `s.db.Query("SELECT * FROM "+table+" WHERE b = $1", r.FormValue("b"))`,
      `s.db.Query(fmt.Sprintf("SELECT * FROM %s WHERE b = '%s' AND id = %v", name, table, id))`,
      `n, err := strconv.Atoi(r.FormValue("n")) ¶ s.db.Query(fmt.Sprintf("SELECT * FROM a LIMIT %v", n))`,
      `b := c.Query("b") ¶ if _, ok := columns[b]; !ok { ¶ return ¶ } ¶ s.db.Query("SELECT 1 FROM a ORDER BY " + b)`,
      `b := c.Query("b") ¶ if err := validateColumn(b); err != nil { ¶ return ¶ } ¶ s.db.Query("SELECT 1 FROM a ORDER BY " + b)`,
      `b := c.Query("b") ¶ switch b { ¶ case "x", "y": ¶ default: ¶ b = "x" ¶ } ¶ s.db.Query("SELECT 1 FROM a ORDER BY " + b)`,
      `b := "id" ¶ if b := c.Query("b"); b != "" { ¶ log(b) ¶ } ¶ s.db.Query("SELECT 1 FROM a ORDER BY " + b)`,
      `s.db.Where("name LIKE ?", "%"+c.Query("n")+"%").Find(&all)`,
      `exec.Command("ping", "-c", r.FormValue("n"), r.FormValue("h"))`,
    ],
  ));

it.each([
  ['app.py', '@app.route("/a/<host>")\ndef a(host):\n    os.system("ping " + host)\n', 1],
  ['app.py', '@app.route("/a/<int:n>")\ndef a(n):\n    os.system(f"sleep {n}")\n', 0],
  ['app.py', '@router.post("/a")\nasync def a(job: Job):\n    os.system(job.command)\n', 1],
  ['app.py', '@router.get("/a")\ndef a(c: str = Depends(command)):\n    os.system(c)\n', 0],
  ['app.py', 'from flask import request\nclass A:\n    def post(self):\n        exec(request.data)\n', 1],
  ['a.ts', "class A {\n  @Get()\n  a(@Query('q') q: string) {\n    return eval(q);\n  }\n}\n", 1],
  ['a.js', 'export default ({ body }, res) => eval(body.sum);\n', 1],
  ['a.js', 'router.get("/", (ctx) => eval(ctx.request.body.sum));\n', 1],
  ['test/a.js', 'eval(req.body.sum);\n', 0],
])('knows what a framework takes from the request, in %s: %s', (path, text, count) => {
  expect(found(path, text)).toHaveLength(count);
});

it('reads the scripts of a Vue file, and keeps their lines', () => {
  const text = `<template>\n  <p>It's eval(location.hash)</p>\n</template>\n<!--\n<script>debugger</script>\n-->\n<script setup lang="ts" generic="T extends A<B>">\nimport { useRoute } from 'vue-router';\nconst sum: string = useRoute().query.sum;\neval(sum);\n</script>\n`;
  expect(found('Sum.vue', text)).toMatchObject([{ rule: CODE, line: 10 }]);
});

describe('what the change brought', () => {
  const text = [
    'def view(request):',
    '    name = request.GET["name"]',
    '    log(name)',
    '    query = "SELECT * FROM a WHERE b = " + name',
    '    query += " ORDER BY b"',
    '    cursor.execute(query)',
  ].join('\n');

  it.each([2, 4, 6])('is reported on line %i, if that was added', (line) => {
    expect(found('a.py', text, [line])).toMatchObject([{ rule: SQL, line }]);
  });

  it('is nothing, if the added lines had no part in it', () => {
    expect(found('a.py', text, [1, 3, 5])).toEqual([]);
  });

  it('is reported once, at the call, and names the other lines', () => {
    expect(found('a.py', text)).toMatchObject([
      { line: 6, message: expect.stringContaining('request on line 2') },
    ]);
    expect(found('a.py', text, [4])[0]?.message).toContain('call is on line 6');
  });
});

it('follows a value through a thousand statements, and one that doubles', () => {
  const long = `q = "SELECT 1 FROM a WHERE b = " + request.GET["b"]\n${'q += " AND 1"\n'.repeat(1000)}cur.execute(q)\n`;
  const doubling = `q = request.GET["b"]\n${'q = q + q if a else q + "x"\n'.repeat(100)}eval(q)\n`;
  expect([...found('a.py', long), ...found('a.py', doubling)].map(({ rule }) => rule)).toEqual([SQL, CODE]);
});
