"""E-mail, as .eml and .mbox."""

import pytest
from samples import mbox, message

NEW = "The pier opens in May.\n\n- Bring a coat\n- Bring £5"
SAID = "On Mon, 2 Mar 2026 at 09:00, Bo Lee <bo@example.org> wrote:"
OUTLOOK = "From: Bo Lee\nSent: Monday 2 March 2026\nTo: Ann\nSubject: Pier\n\nWhen does it open?"


@pytest.mark.parametrize(
    "body",
    [
        f"{NEW}\n\n{SAID}\n> When does it open?\n>\n>> Soon.",
        f"{NEW}\n\n{SAID.replace(' <', chr(10) + '<')}\n\n> When?",
        f"Bo Lee writes:\n> When?\n\n{NEW}",
        f"{SAID}\n> When?\nThe pier opens in May.\n> What do I need?\n\n- Bring a coat\n- Bring £5",
        f"{NEW}\n\n-----Original Message-----\n{OUTLOOK}",
        f"{NEW}\n\n{'_' * 32}\n{OUTLOOK}",
        f"{NEW}\n\n---------- Forwarded message ---------\nFrom: Bo\n\nWhen?",
        f"{NEW}\n\n-- \nAnn Ray\nHarbour office\n\n{SAID}\n> When?",
        f"{NEW}\n\nSent from my iPhone",
    ],
    ids=["top", "wrapped", "bottom", "between", "original", "outlook", "forward", "signature", "phone"],
)
def test_only_the_new_text_is_read(read, body):
    assert read("a.eml", bytes(message(body)).replace(b"\n", b"\r\n")) == {"a.eml": NEW}


@pytest.mark.parametrize(
    "body",
    [
        "On 2 May the board wrote:\n\nThe pier is shut.",
        "The train goes\nFrom: Leeds\nTo: York\n\nIt is slow.",
        "We need\n>= 5 boats and\n>50% of the crew.\n--\nThat is all.",
    ],
)
def test_what_only_looks_quoted_stays(read, body):
    assert read("a.eml", bytes(message(body))) == {"a.eml": body}


@pytest.mark.parametrize(
    "quoted",
    [
        f'<div class="gmail_quote"><div class="gmail_attr">{SAID}</div><blockquote class="gmail_quote">When?',
        '<div>On 2 Mar 2026, Bo wrote:</div><blockquote type="cite">When?</blockquote>',
        f'<hr><div id="divRplyFwdMsg">{OUTLOOK.replace(chr(10), "<br>")}</div>',
    ],
    ids=["gmail", "apple", "outlook"],
)
def test_html_mail(read, quoted):
    page = f"<p>The pier opens in <s>April</s> May.</p><ul><li>Bring a coat<li>Bring £5</ul>{quoted}"
    assert read("a.eml", bytes(message(page, subtype="html"))) == {"a.eml": NEW}


@pytest.mark.parametrize("cte", ["8bit", "base64", "quoted-printable"])
@pytest.mark.parametrize("charset", ["utf-8", "utf-16", "iso-8859-15", "windows-1252"])
def test_encodings_and_attachments(read, charset, cte):
    mail = message("")
    mail.set_content("It costs €40.".encode(charset), "text", "plain", cte=cte, params={"charset": charset})
    mail.add_alternative("<p>The same.</p>", subtype="html")
    mail.add_attachment("Not the body.", filename="a.txt")
    assert read("a.eml", bytes(mail)) == {"a.eml": "It costs €40."}


@pytest.mark.parametrize("ending", [b"\r\n", b"\r"])
def test_line_endings(read, ending):
    data = mbox(message(f"{NEW}\n\n{SAID}\n> When?"), message("Last.")).replace(b"\n", ending)
    assert read("a.mbox", data) == {"a.mbox#1": NEW, "a.mbox#2": "Last."}


def test_flowed_text_is_unwrapped(read):
    data = b"Content-Type: text/plain; format=flowed; delsp=yes\n\nThe har \nbour is  \nShut.\n From May.\n"
    assert read("a.eml", data) == {"a.eml": "The harbour is Shut.\nFrom May."}


def test_messages_that_have_no_text_to_read(read):
    assert read("a.eml", bytes(message("> When?"))) == {"a.eml": "skipped: empty"}
    assert "not an e-mail message" in read("a.eml", "Just some words.")["a.eml"]
    assert "encrypted" in read("a.eml", "Content-Type: application/pkcs7-mime\n\nAAAA")["a.eml"]
    assert "not an mbox file" in read("a.mbox", "Just some words.")["a.mbox"]


def test_each_message_of_an_mbox_stands_alone(read):
    first = message("Go.\n>From May it is open.\n\nFrom now on, walk.")
    first["Message-ID"] = "<one@example.org>"
    broken = b"Content-Type: multipart/mixed; boundary=x\n\nLost.\n"
    assert read("a.mbox", mbox(first, broken, message("word " * 200), message("Last.")), max_bytes=900) == {
        "a.mbox#one@example.org": "Go.\nFrom May it is open.\n\nFrom now on, walk.",
        "a.mbox#2": "failed: record 2: the message is damaged: its parts cannot be found",
        "a.mbox#3": "failed: record 3: larger than the limit of 900 bytes (--max-bytes)",
        "a.mbox#4": "Last.",
    }
