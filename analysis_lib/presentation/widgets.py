"""Questions, sliders and reference lists. Scripts are inline, so they run in JupyterLab and in reports."""

from collections.abc import Callable, Sequence

from matplotlib.figure import Figure

from analysis_lib.bibliography import format_reference
from analysis_lib.plotting.style import use_style
from analysis_lib.presentation.figures import render_image_tag, render_svg, show_figure_html
from analysis_lib.presentation.text import HIDDEN_UNLESS_TRUSTED, display_html, render_html

# Without stopPropagation, JupyterLab moves the focus out of the control on an arrow key.
CONTROL_START_TAG = (
    f'<div class="control" {HIDDEN_UNLESS_TRUSTED}'
    " onkeydown=\"if(event.key.startsWith('Arrow'))event.stopPropagation()\">"
)
_SLIDER_SCRIPT = (
    "const box=this.closest('figure'),frames=box.querySelectorAll('.frame');"
    "frames.forEach((frame,i)=>{frame.style.display=i==this.value?'':'none'});"
    "const label=frames[this.value].dataset.label;"
    "box.querySelector('output').textContent=label;this.setAttribute('aria-valuetext',label)"
)


def show_question(question: str, answer: str) -> None:
    """Display a question that asks the reader to predict a result, with the answer collapsed."""
    display_html(
        f'<div class="predict"><p><b>Predict before you look.</b> {render_html(question)}</p>'
        f"<details><summary>Show the answer</summary><p>{render_html(answer)}</p></details></div>",
        question,
        kind="asked",
        lesson=True,
    )


def show_slider[Value](
    label: str,
    values: Sequence[Value],
    draw: Callable[[Value], tuple[Figure, str]],
    start: Value,
    caption: str,
    *,
    caveat: str = "",
) -> None:
    """Display a slider over pre-rendered frames. `draw` returns a value's figure and its description."""
    value_labels = [render_html(f"{value:.3g}" if isinstance(value, float) else value) for value in values]
    start_index = list(values).index(start)
    figures = []
    frames = []
    for index, value in enumerate(values):
        with use_style():
            fig, description = draw(value)
        figures.append(fig)
        visibility = "" if index == start_index else HIDDEN_UNLESS_TRUSTED
        frames.append(
            f'<div class="frame" data-label="{value_labels[index]}" {visibility}>'
            f"{render_image_tag(render_svg(fig), description)}<p>{render_html(description)}</p></div>"
        )
    control = (
        f'{CONTROL_START_TAG}<label>{render_html(label)} <input type="range" min="0" max="{len(values) - 1}"'
        f' value="{start_index}" aria-valuetext="{value_labels[start_index]}" autocomplete="off"'
        f' oninput="{_SLIDER_SCRIPT}"></label><output>{value_labels[start_index]}</output></div>'
    )
    show_figure_html(figures[start_index], "slider", control + "".join(frames), caption, caveat, lesson=True)


def show_references(*keys: str) -> None:
    """Display the bibliography entries for `keys`, in alphabetical order."""
    entries = sorted(map(format_reference, set(keys)))
    items = "".join(f"<li>{render_html(entry)}</li>" for entry in entries)
    display_html(f'<ul class="references">{items}</ul>', "\n".join(entries))
