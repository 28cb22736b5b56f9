/** Request handlers that query a database, which is the code that gives the review's rules most to follow. */

export interface Language {
  extension: string;
  /** One of a team's own. */
  rule?: { language: string; rule: { pattern: string } };
  head: string;
  foot: string;
  /** `$N` stands for its number, and `$MORE` for a further statement. */
  handler: string;
  mistake: string;
}

const SCRIPT = `export async function order$N(req, res) {
  const id = Number(req.params.id) + $N;
  const rows = await db.query('SELECT * FROM orders WHERE id = ?', [id]);
  if (rows.length === 0) {
    return res.status(404).json({ error: \`no order \${id}\` });
  }
  const total = rows.reduce((sum, row) => sum + row.price * row.count, 0);
  $MORE
  res.json({ id, total, lines: rows.map((row) => row.name) });
}
`;

const script = { head: "import { db } from './db.js';\n", foot: '', handler: SCRIPT, mistake: 'debugger;' };
const noConsole = (language: string) => ({ language, rule: { pattern: 'console.log($$$ALL)' } });

export const LANGUAGES: Language[] = [
  { ...script, extension: 'js', rule: noConsole('JavaScript') },
  {
    ...script,
    extension: 'ts',
    rule: noConsole('TypeScript'),
    handler: SCRIPT.replace('req, res', 'req: Request, res: Response'),
  },
  {
    ...script,
    extension: 'vue',
    head: `<template><p /></template>\n<script>\n${script.head}`,
    foot: '</script>\n',
  },
  {
    extension: 'py',
    rule: { language: 'Python', rule: { pattern: 'print($$$ALL)' } },
    head: 'from flask import abort, jsonify, request\n',
    foot: '',
    mistake: 'breakpoint()',
    handler: `@app.route("/orders/$N")
def order$N():
    key = int(request.args["id"]) + $N
    rows = cursor.execute("SELECT * FROM orders WHERE id = %s", (key,)).fetchall()
    if not rows:
        abort(404, f"no order {key}")
    total = sum(row.price * row.count for row in rows)
    $MORE
    return jsonify(id=key, total=total, lines=[row.name for row in rows])
`,
  },
  {
    extension: 'java',
    rule: { language: 'Java', rule: { pattern: 'System.out.println($$$ALL)' } },
    head: '@RestController\npublic class Orders {\n',
    foot: '}\n',
    mistake: 'if (name == "all") return null;',
    handler: `  @GetMapping("/orders/$N")
  public Order order$N(@RequestParam String name) {
    List<Row> rows = jdbc.query("SELECT * FROM orders WHERE name = ?", mapper, name);
    if (rows.isEmpty()) {
      throw new NotFound("no order " + name);
    }
    long total = rows.stream().mapToLong(row -> row.price() * row.count()).sum();
    $MORE
    return new Order(name, total + $N);
  }
`,
  },
  {
    extension: 'go',
    rule: { language: 'Go', rule: { pattern: 'panic($ALL)' } },
    head: 'package orders\n\nimport "net/http"\n',
    foot: '',
    mistake: 'client := &tls.Config{InsecureSkipVerify: true}',
    handler: `func order$N(w http.ResponseWriter, r *http.Request) {
	id := r.URL.Query().Get("id")
	rows, err := db.Query("SELECT * FROM orders WHERE id = ?", id)
	if err != nil {
		http.Error(w, fmt.Sprintf("no order %s", id), http.StatusNotFound)
		return
	}
	$MORE
	json.NewEncoder(w).Encode(Order{ID: id, Total: sum(rows) + $N})
}
`,
  },
];

/** A file of at least so many lines. With `faulty`, the handler of that number has the mistake. */
export function sourceIn({ head, foot, handler, mistake }: Language, lines: number, faulty = -1): string {
  const count = Math.ceil(lines / handler.split('\n').length);
  const handlers = Array.from({ length: count }, (_, number) =>
    handler.replaceAll('$N', `${number}`).replace('$MORE', number === faulty % count ? mistake : 'audit();'),
  );
  return head + handlers.join('\n') + foot;
}
