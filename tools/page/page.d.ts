// What the page draws with: see dom.js. All that it exchanges with its peer is in messages.d.ts.

interface VNode {
  tag: string;
  props: Record<string, unknown>;
  children: Child[];
}

type Child = VNode | string | number | false | null | undefined | Child[];
