// Assembles the report's sections into one self-contained HTML file.

import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { packageFile } from "../package.ts";
import type { PageFacts } from "./facts.ts";
import { answersSection, importanceSection, sizeSection, technicalSection } from "./findings.ts";
import { formData, formSection } from "./form.ts";
import { limitsSection } from "./limits.ts";
import { Markup, markup, named } from "./markup.ts";
import { method } from "./method.ts";
import { opening } from "./opening.ts";
import { inputNoun } from "./phrases.ts";
import { suggestionsSection } from "./suggestions.ts";
import { rulesSection, treeSections } from "./tree-section.ts";

function template(name: string): Promise<string> {
  return readFile(packageFile(`templates/report/${name}`), "utf8");
}

/** The whole report as one file. Its security policy lets it run its own script, and load nothing. */
export async function reportPage(facts: PageFacts): Promise<string> {
  const [page, style, form] = await Promise.all(["page.html", "page.css", "form.js"].map(template));
  // A stream answers for a run of samples, which nobody types.
  const hasForm = !facts.model.stream;
  // A browser hashes a script after it has made every line ending a line feed.
  const script = hasForm ? `${await formData(facts)}${form}`.replaceAll("\r\n", "\n") : "";
  const { top, appendix } = await treeSections(facts);
  const slots: Readonly<Record<string, Markup>> = {
    title: markup`${facts.title ?? `Predicting ${facts.model.target}`}`,
    heading: markup`${facts.title ?? ["Predicting ", named(facts.model.target)]}`,
    hash: new Markup(createHash("sha256").update(script).digest("base64")),
    style: new Markup(`<style>\n${style}</style>`),
    script: new Markup(hasForm ? `<script>${script}</script>` : ""),
    opening: opening(facts),
    method: method(facts),
    tree: top,
    parts: appendix,
    rules: rulesSection(facts),
    answers: answersSection(facts),
    size: sizeSection(facts),
    importance: importanceSection(facts),
    technical: technicalSection(facts),
    suggestions: suggestionsSection(facts),
    limits: limitsSection(facts),
    inputs: markup`${inputNoun(facts.model)}s`,
    formLink: markup`${hasForm && markup`<a href="#form">Try it</a>`}`,
    form: markup`${hasForm && formSection(facts)}`,
  };
  return page.replace(/%(\w+)%|<!-- %(\w+)% -->/g, (_, inText, alone) => slots[inText ?? alone].source);
}
