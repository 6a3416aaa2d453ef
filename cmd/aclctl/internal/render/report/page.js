'use strict';
// Text from a service only ever becomes a text node, and the document holds
// one batch of each list, so its size does not grow with the estate.
const BATCH = 200;
const UNDECLARED = 1, EXPIRING = 2, UNUSABLE = 4, REPEATS = 16;
const { texts, services, blocks, ...data } = JSON.parse(document.getElementById('data').textContent);
const search = document.getElementById('search');

const principals = data.principals.map(([service, name, label, ...groups], i) => ({
  view: 'principals', i, service, name: texts[name] + (label ? ` (${texts[label]})` : ''), groups, members: [], held: [],
}));
principals.forEach(p => p.groups.forEach(g => principals[g].members.push(p.i)));
const grants = blocks.map(rows => rows.map(([principal, privilege, path, spec, note, flags, rule]) => ({
  principal: principals[principal], privilege: texts[privilege], path: texts[path], spec: texts[spec], note: texts[note], flags, rule,
})));
const objects = data.objects.map(([service, name, own, inherited], i) => ({
  view: 'objects', i, service, name: texts[name], own: grants[own], inherited: grants[inherited],
}));
for (const object of objects) {
  for (const grant of [...object.own, ...object.inherited]) {
    if (!(grant.flags & REPEATS)) grant.principal.held.push({ object, grant });
  }
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}
const link = to => element('a', { href: `#${to.view}/${to.i}` }, to.name);
const faint = text => element('p', { className: 'faint' }, text);
const marked = (text, warn) => warn ? element('span', { className: 'warn' }, text) : text;
const count = (n, noun) => `${n.toLocaleString('en')} ${noun}${n === 1 ? '' : 's'}`;

// batched puts items into a parent, and gives the button that adds more.
function batched(items, parent, draw) {
  let shown = 0;
  const more = element('button', {
    onclick() {
      parent.append(...items.slice(shown, shown += BATCH).map(draw));
      more.hidden = shown >= items.length;
      more.textContent = `Show more (${(items.length - shown).toLocaleString('en')} left)`;
    },
  });
  more.onclick();
  return more;
}

function table(headings, items, cells) {
  if (!items.length) return faint('None.');
  const body = element('tbody', {});
  const more = batched(items, body, item => element('tr', {}, ...cells(item).map(cell => element('td', {}, cell))));
  const head = element('thead', {}, element('tr', {}, ...headings.map(text => element('th', {}, text))));
  return element('div', {}, element('table', {}, head, body), more);
}

function matching(items, text, query = search.value) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  return items.filter(item => words.every(word => (item.text ??= text(item).toLowerCase()).includes(word)));
}

// reach walks groups or members, nearest first, and gives each with the way to it.
function reach(start, edges) {
  const found = new Map([[start, []]]);
  for (const [principal, way] of found) {
    for (const next of principal[edges].map(i => principals[i])) {
      if (!found.has(next)) found.set(next, [...way, next]);
    }
  }
  return [...found];
}

function path(grant, through) {
  if (!through.length) return grant.path;
  return (grant.path === 'direct' ? '' : grant.path + ', ') + 'through ' + through.map(p => p.name).join(' > ');
}

// A note says what the grantee itself lacks. A member may have that by another group.
function details(grant, through = []) {
  const note = through.length && grant.note ? `${grant.principal.name}: ${grant.note}` : grant.note;
  return [grant.privilege, path(grant, through), marked(grant.spec, grant.flags & (UNDECLARED | EXPIRING)), marked(note, grant.flags & UNUSABLE)];
}
const DETAILS = ['Privilege', 'Path', 'Spec', 'Note'];

// filtered is a table with a search of its own.
function filtered(headings, rows, text, cells) {
  const place = element('div', {});
  const draw = () => place.replaceChildren(table(headings, matching(rows, text, box.value), cells));
  const box = element('input', { type: 'search', placeholder: 'Filter', ariaLabel: 'Filter these rows', hidden: rows.length < 20, oninput: draw });
  draw();
  return element('div', {}, box, place);
}
const words = grant => [grant.principal.name, grant.privilege, grant.path, grant.spec, grant.note].join(' ');

function principalDetail(principal) {
  const identity = reach(principal, 'groups');
  const rows = identity.flatMap(([group, through]) => group.held.map(held => ({ ...held, through })));
  rows.sort((a, b) => a.grant.rule - b.grant.rule || a.object.i - b.object.i);
  const groups = identity.slice(1).flatMap(([group], i) => [i ? ', ' : ' · in ', link(group)]);
  const members = reach(principal, 'members').slice(1);
  return [
    element('p', { className: 'faint' }, services[principal.service], ...groups),
    element('h3', {}, count(rows.length, 'holding')),
    filtered(['Object', ...DETAILS], rows, row => row.object.name + ' ' + words(row.grant), row => [link(row.object), ...details(row.grant, row.through)]),
    ...members.length ? [
      element('h3', {}, count(members.length, 'member')),
      filtered(['Member', 'Through'], members, ([member]) => member.name, ([member, way]) => [link(member), way.slice(0, -1).reverse().map(p => p.name).join(' > ')]),
    ] : [],
  ];
}

function objectDetail(object) {
  const rows = [...object.own, ...object.inherited].flatMap(grant =>
    reach(grant.principal, 'members').map(([principal, way]) => ({ principal, grant, way })));
  const through = row => [row.grant.principal, ...row.way].reverse().slice(1);
  return [
    faint(services[object.service]),
    element('h3', {}, count(new Set(rows.map(row => row.principal)).size, 'principal')),
    filtered(['Principal', ...DETAILS], rows, row => row.principal.name + ' ' + words(row.grant), row => [link(row.principal), ...details(row.grant, through(row))]),
  ];
}

function browse(all, noun, detail, index) {
  const found = matching(all, item => item.name + ' ' + services[item.service]);
  const chosen = all[index] ?? found[0];
  const list = element('div', {});
  const more = batched(found, list, item => {
    const entry = link(item);
    entry.append(element('small', {}, services[item.service]));
    entry.ariaCurrent = item === chosen ? 'true' : null;
    return entry;
  });
  return element('div', { className: 'split' },
    element('div', { className: 'list' }, faint(count(found.length, noun)), list, more),
    element('section', {}, ...chosen ? [element('h2', {}, chosen.name), ...detail(chosen)] : []));
}

function flagged(flag) {
  const rows = objects.flatMap(object => object.own.filter(grant => grant.flags & flag).map(grant => ({ object, grant })));
  return () => {
    const found = matching(rows, row => [services[row.object.service], row.object.name, words(row.grant)].join(' '));
    return element('div', {}, faint(count(found.length, 'grant')), table(['Service', 'Object', 'Principal', ...DETAILS], found,
      ({ object, grant }) => [services[object.service], link(object), link(grant.principal), ...details(grant)]));
  };
}

const drift = data.drift.map(([service, ...cells]) => [services[service], ...cells.map(i => texts[i])]);
const views = new Map(Object.entries({
  principals: index => browse(principals, 'principal', principalDetail, index),
  objects: index => browse(objects, 'object', objectDetail, index),
  drift: () => table(['Service', 'Object', '', 'Subject', 'Change', 'Spec'], matching(drift, row => row.join(' ')), row => row),
  undeclared: flagged(UNDECLARED), expiring: flagged(EXPIRING), unusable: flagged(UNUSABLE),
}));

let current;
function show(searching) {
  let [name, index] = location.hash.slice(1).split('/');
  if (!views.has(name)) name = 'principals';
  const stays = name === current;
  if (!stays) search.value = '';
  current = name;
  for (const tab of document.querySelectorAll('nav a')) tab.ariaCurrent = tab.hash === '#' + name ? 'page' : null;
  const view = document.getElementById('view'), list = view.querySelector('.list');
  const next = views.get(name)(searching ? NaN : parseInt(index, 10));
  if (stays && list && !searching) {
    // Choosing another entry leaves the list where it is scrolled to.
    view.querySelector('section').replaceWith(next.querySelector('section'));
    for (const entry of list.querySelectorAll('a')) entry.ariaCurrent = entry.hash === location.hash ? 'true' : null;
  } else {
    view.replaceChildren(next);
  }
}
search.oninput = () => {
  history.replaceState(null, '', '#' + current);
  show(true);
};
window.onhashchange = () => show(false);
show(false);
