import * as fs from "node:fs";
import * as path from "node:path";
import { type Node, Parser } from "commonmark";
import { expect, test } from "vitest";
import { REPOSITORY_ROOT } from "../support/repository.ts";

const findFiles = (pattern: string): string[] =>
  fs.globSync(pattern, { cwd: REPOSITORY_ROOT }).map((file) => file.replaceAll(path.sep, "/"));

const manualPages = findFiles("docs/*.md");
const allPages = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", ...manualPages, ...findFiles("examples/*/README.md")];

function* walkDescendants(node: Node): Generator<Node> {
  for (let child = node.firstChild; child; child = child.next) {
    yield child;
    yield* walkDescendants(child);
  }
}

function parseNodes(page: string): Node[] {
  return walkDescendants(new Parser().parse(fs.readFileSync(path.join(REPOSITORY_ROOT, page), "utf8"))).toArray();
}

/** Returns the relative links and images of `page`. Each `file` is a path from the repository root. */
function listLocalLinks(page: string): { file: string; anchor: string | undefined }[] {
  return parseNodes(page)
    .flatMap(({ destination }) => (destination === null || URL.canParse(destination) ? [] : [destination]))
    .map((destination) => {
      const [file, anchor] = decodeURI(destination).split("#");
      return { file: file ? path.posix.join(path.posix.dirname(page), file) : page, anchor };
    });
}

/** Returns the anchors that GitHub generates for the headings of `page`. */
function listAnchors(page: string): string[] {
  return parseNodes(page)
    .filter(({ type }) => type === "heading")
    .map((heading) => Array.from(walkDescendants(heading), ({ literal }) => literal ?? "").join(""))
    .map((title) =>
      title
        .toLowerCase()
        .replaceAll(/[^\p{L}\p{N} _-]/gu, "")
        .replaceAll(" ", "-"),
    );
}

test.each(allPages)("%s links only to files and headings that exist", (page) => {
  const brokenLinks = listLocalLinks(page).filter(
    ({ file, anchor }) =>
      !fs.existsSync(path.join(REPOSITORY_ROOT, file)) || (anchor && !listAnchors(file).includes(anchor)),
  );
  expect(brokenLinks).toEqual([]);
});

test("README.md links to every page of the manual and to CONTRIBUTING.md", () => {
  const linkedFiles = listLocalLinks("README.md").map(({ file }) => file);
  expect(manualPages).not.toEqual([]);
  expect(linkedFiles).toEqual(expect.arrayContaining([...manualPages, "CONTRIBUTING.md"]));
});
