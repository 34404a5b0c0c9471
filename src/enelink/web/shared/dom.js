// Elements are made only here, and a string is only ever added as text, never parsed as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export function coloured(node, colour) {
  node.style.setProperty("--colour", colour ?? "#e2e4e9");
  return node;
}

/** As replaceChildren, for more nodes than a call can take as arguments. */
export function fill(parent, nodes) {
  const fragment = document.createDocumentFragment();
  for (const node of nodes) if (node) fragment.append(node);
  parent.replaceChildren(fragment);
}
