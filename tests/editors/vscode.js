// Runs the parts of the unpacked extension as VS Code does, and prints lines for run.lua.
// usage: node vscode.js EXTENSION scopes FILE | detect FILE... | task TASKS.json FILE
const { spawnSync } = require("child_process");
const fs = require("fs");
const Module = require("module");
const path = require("path");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");

const [folder, action, ...operands] = process.argv.slice(2);
const read = (file) => fs.readFileSync(file, "utf8");
const manifest = JSON.parse(read(path.join(folder, "package.json")));

const actions = {
  // For each line, the innermost scope of each character.
  async scopes(file) {
    await oniguruma.loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
    const [own] = manifest.contributes.grammars;
    const paths = {
      [own.scopeName]: path.join(folder, own.path),
      "source.lua": path.join(process.env.NODE_PATH, "tm-grammars/grammars/lua.json"),
    };
    const registry = new textmate.Registry({
      onigLib: { createOnigScanner: oniguruma.createOnigScanner, createOnigString: oniguruma.createOnigString },
      loadGrammar: async (scope) => paths[scope] && JSON.parse(read(paths[scope])),
    });
    const grammar = await registry.loadGrammar(own.scopeName);
    let state = textmate.INITIAL;
    const lines = read(file).split("\n").map((line) => {
      const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
      state = ruleStack;
      return tokens.map(({ startIndex, endIndex, scopes }) => {
        const scope = scopes.findLast((each) => !/^punctuation\.definition\.(string|comment)/.test(each));
        return `${scope} `.repeat(endIndex - startIndex);
      }).join("");
    });
    console.log(lines.join("\n"));
  },

  // The files whose language the extension sets. Each is opened twice, as after the user has chosen another.
  detect(...files) {
    const documents = files.map((fileName) => {
      const lines = read(fileName).split("\n");
      return { fileName, lineCount: lines.length, lineAt: (line) => ({ text: lines[line] }) };
    });
    const vscode = {
      workspace: {
        textDocuments: documents,
        getConfiguration: (section) => ({
          get: (name) => manifest.contributes.configuration.properties[`${section}.${name}`].default,
        }),
        onDidOpenTextDocument: (listener) => documents.forEach(listener),
        onDidSaveTextDocument() {},
      },
      languages: { setTextDocumentLanguage: (document, id) => console.log(document.fileName, id) },
    };
    const load = Module._load;
    Module._load = (name, ...rest) => (name === "vscode" ? vscode : load(name, ...rest));
    require(path.resolve(folder, manifest.main)).activate({ subscriptions: [] });
  },

  // The problems of the first task.
  task(tasks, file) {
    const [task] = JSON.parse(read(tasks)).tasks;
    const { pattern } = manifest.contributes.problemMatchers.find(({ name }) => `$${name}` === task.problemMatcher);
    const run = spawnSync(task.command, task.args.map((word) => word.replace("${relativeFile}", file)), { encoding: "utf8" });
    for (const line of (run.stderr + run.stdout).split("\n")) {
      const match = new RegExp(pattern.regexp).exec(line);
      if (match) {
        const part = (name) => match[pattern[name]];
        const code = part("code") ? ` [${part("code")}]` : "";
        console.log([part("file"), part("line"), part("column"), part("severity")[0], part("message") + code].join("|"));
      }
    }
  },
};

actions[action](...operands);
