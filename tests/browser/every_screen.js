// Goes through a talk with every answer revealed and every slider at each stop, and lists what does not fit.
() => {
    const press = (key) => document.body.dispatchEvent(new KeyboardEvent('keydown', { key, bubbles: true }));
    const faults = [], seen = new Set(), total = +document.getElementById('place').value.split('/')[1];
    const floor = document.getElementById('controls').getBoundingClientRect().top;
    for (let at = 1; at <= total; at++, press('ArrowRight')) {
        const screen = document.querySelector('.current'), slider = screen.querySelector('[type=range]');
        const fault = (what) => faults.push(`${at} ${what}: ${screen.innerText.slice(0, 50)}`);
        if (screen.querySelector('.solution[open], .predict [open]')) fault('spoilt');
        press('a');
        if (screen.querySelector('.solution:not([open]), .predict details:not([open])')) fault('not revealed');
        for (let stop = 0; stop <= (slider?.max ?? 0); stop++) {
            if (slider) Object.assign(slider, { value: stop }).dispatchEvent(new Event('input', { bubbles: true }));
            const shown = [...screen.querySelectorAll('p, li, tr, pre, img, figcaption, h1, h2, h3, math, .control')]
                .filter((one) => one.checkVisibility());
            const out = (box) => box.top < 0 || box.left < 0 || box.right > 1280 || box.bottom > floor + 1;
            if (shown.some((one) => out(one.getBoundingClientRect()))) fault('overflows');
            if ([...screen.querySelectorAll('.scroll, pre, .formula')].some((one) => one.scrollWidth > one.clientWidth + 1)) fault('is clipped');
            if (parseFloat(getComputedStyle(screen).fontSize) < 17) fault('is small');
            if (shown.some((one) => one.matches('.source') && parseFloat(getComputedStyle(one).fontSize) < 17)) fault('has small code');
            if (!shown.some((one) => !one.matches('h1, h2, h3'))) fault('is empty');
            if (screen.querySelectorAll('figure, .predict').length > 1) fault('has two ideas');
            shown.forEach((one) => seen.add(one));
        }
    }
    const missed = [...document.querySelectorAll('main tr:not(.ledger *), main img, main .references li')].filter((one) => !seen.has(one));
    return [total, ...faults, ...missed.map((one) => `never shown: ${one.outerHTML.slice(0, 80)}`)];
}
