import { Boxes, UserRound } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { csrfToken } from "../api/request";
import type { Sequence } from "../api/types";
import { Button, Form } from "./controls";
import { SequenceLink } from "./SequenceTitle";

const LINKS = { "/": "Sequences", "/work/": "My work", "/jobs/": "Jobs", "/trash/": "Trash" };

export const signedInName = () => document.getElementById("app")?.dataset.username;

interface Props {
  title: string;
  /** Its name ends the title, and leads to its page. */
  sequence?: Pick<Sequence, "id" | "name">;
  children: ComponentChildren;
}

/** The frame of every page but the editor. */
export function Shell({ title, sequence, children }: Props) {
  const words = sequence ? `${title} ${sequence.name}` : title;
  useEffect(() => {
    document.title = `${words} · multicam-annotator`;
  }, [words]);
  return (
    <>
      <header class="top-bar">
        <a class="brand" href="/">
          <Boxes /> multicam-annotator
        </a>
        <nav>
          {Object.entries(LINKS).map(([address, name]) => (
            <a key={address} href={address} aria-current={location.pathname === address ? "page" : undefined}>
              {name}
            </a>
          ))}
        </nav>
        <span class="spacer" />
        <a class="button quiet" href="/account/" title="Your password and API tokens">
          <UserRound /> {signedInName()}
        </a>
        <Form method="post" action="/sign-out/">
          <input type="hidden" name="csrfmiddlewaretoken" value={csrfToken()} />
          <Button class="quiet">Sign out</Button>
        </Form>
      </header>
      <main class="page">
        <h1>
          {title} {sequence && <SequenceLink sequence={sequence} />}
        </h1>
        {children}
      </main>
    </>
  );
}
