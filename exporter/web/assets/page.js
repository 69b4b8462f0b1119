const HOUR = 3_600_000;

for (const button of document.querySelectorAll('.command button')) {
  const code = button.parentElement.querySelector('code');
  button.hidden = false;
  button.addEventListener('click', async () => {
    // Over plain HTTP there is no clipboard, and the selection is left for the user to copy.
    getSelection().selectAllChildren(code);
    await navigator.clipboard?.writeText(code.textContent).then(
      () => (button.textContent = 'Copied'),
      () => undefined,
    );
  });
}

// A saved page, or a tab left open, must not pass for the present.
const age = document.getElementById('age');
function showAge() {
  const hours = Math.floor((Date.now() - Number(age.dataset.at)) / HOUR);
  age.textContent = hours < 1 ? '' : `. This verdict is old: ${hours} h.`;
}
showAge();
setInterval(showAge, HOUR / 60);
