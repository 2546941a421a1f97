import { escapeMarkup } from "../../text/format.ts";

type XmlAttributes = Readonly<Record<string, string | number>>;

/** A `<testsuite>`: its attributes, and each `<testcase>` as XML. */
export interface JunitTestSuite {
  readonly attributes: XmlAttributes;
  readonly cases: ReadonlyArray<string>;
}

/** Renders a JUnit document whose `<testsuites>` element has `rootAttributes`. */
export function renderJunitXml(rootAttributes: XmlAttributes, suites: ReadonlyArray<JunitTestSuite>): string {
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites${formatXmlAttributes(rootAttributes)}>`,
    ...suites.flatMap((suite) => [
      `  <testsuite${formatXmlAttributes(suite.attributes)}>`,
      ...suite.cases.map((testCase) => `    ${testCase}`),
      "  </testsuite>",
    ]),
    "</testsuites>\n",
  ].join("\n");
}

/** Formats XML attributes, each preceded by a space. */
export function formatXmlAttributes(values: XmlAttributes): string {
  return Object.entries(values)
    .map(([name, value]) => ` ${name}="${escapeMarkup(String(value))}"`)
    .join("");
}
