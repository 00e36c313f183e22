// Follows the numbers of a page, for the tests and for trying real results.

/**
 * Opens each view, with its disclosures, and follows each number in it. Gives how many there were, and a line for each
 * that opens something else than it counts. `stride` takes only every so many.
 */
export function followCounts(page, fragments, stride = 1) {
  return page.evaluate(
    async ([views, every]) => {
      const all = (selector) => [...document.querySelectorAll(selector)];
      const show = (hash) =>
        new Promise((resolve) => {
          history.replaceState(null, '', hash);
          dispatchEvent(new Event('hashchange'));
          setTimeout(resolve);
        });
      const unfold = async () => {
        for (let shut; (shut = all('#view details:not([open], .evidence, .change)')).length > 0;) {
          const opened = shut.map((each) => new Promise((resolve) => each.addEventListener('toggle', resolve)));
          for (const each of shut) each.open = true;
          await Promise.all(opened);
        }
      };
      const links = new Map();
      for (const view of views) {
        await show(view);
        await unfold();
        for (const link of all('main a').filter((each) => !each.closest('[hidden]'))) {
          const text = link.textContent;
          if (link.matches('.count') || /\d bugs?$/.test(text)) links.set(`${text} ${link.hash}`, [text, link.hash]);
        }
      }
      const wrong = [];
      const followed = [...links.values()].filter((_, i) => i % every === 0);
      for (const [text, hash] of followed) {
        await show(hash);
        const [, passed, count] = /(?:(\d+)\/)?(\d+)(?!.*\d)/
          .exec(text.replace(/ (of invalid|shown).*/, ''))
          .map(Number);
        const ofCauses = /bugs?$/.test(text);
        if (ofCauses) await unfold();
        const opened = ofCauses ? all('.cause').length : parseInt(document.getElementById('shown')?.textContent);
        const marks = all('tr.case td a').map((mark) => mark.title);
        const passes = marks.filter((word) => word === 'pass').length;
        const claimed = /^\d+ pass$/.test(text) ? count : /^\d+ fail$/.test(text) ? 0 : passed;
        const passesAgree = Number.isNaN(claimed) || marks.length !== count || passes === claimed;
        if (opened !== count || !passesAgree || !document.getElementById('strays').hidden)
          wrong.push(`"${text}" opens ${opened}, of which ${passes} pass: ${hash}`);
      }
      return { followed: followed.length, wrong };
    },
    [fragments, stride],
  );
}
