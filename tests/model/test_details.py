"""The ready models see the details that change a meaning. The cases are model-labelled."""

import pytest

import sts

CASES = [
    ("Your balance is -250 dollars.", "Your balance is 250 dollars.", "<", 4),
    ("Set the offset to -1", "Set the offset to 1", "<", 4),
    ("-40", "40", "<", 4),
    ("It is -12 degrees in Oslo.", "It is minus twelve degrees in Oslo.", ">", 4),
    ("Read pages 3-5 tonight.", "Read pages 3 to 5 tonight.", ">", 4),
    ("if count >= limit", "if count <= limit", "<", 4),
    ("Alert when latency is greater than 200 ms", "Alert when latency < 200 ms", "<", 4),
    ("y = 3", "y ≠ 3", "<", 4),
    ("n > 5", "n is greater than 5", ">", 4),
    ("More than 300 people came.", "Over 300 people came.", ">", 4),
    ("total = a + b", "total = a - b", "<", 4),
    ("The drive holds 2 TB.", "The drive holds 2 GB.", "<", 4),
    ("Heat the oven to 200°C.", "Heat the oven to 200°F.", "<", 4),
    ("Take 50 mg twice a day with food.", "Take 50 mcg twice a day with food.", "<", 4),
    ("The timeout is 30ms.", "The timeout is 30s.", "<", 4),
    ("The meeting starts at 7 am.", "The meeting starts at 7 pm.", "<", 4),
    ("Add 2 tsp of salt.", "Add 2 tbsp of salt.", "<", 4),
    ("16GB laptop", "16MB laptop", "<", 4),
    ("The upload is 3 GB.", "The upload is 3 gigabytes.", ">", 4),
    ("Water boils at 100 °C.", "Water boils at 212 °F.", ">", 4),
    ("The ticket is £45.", "The ticket is $45.", "<", 4),
    ("She earns ¥5000 an hour.", "She earns ₹5000 an hour.", "<", 4),
    ("Total: 19.99 €", "Total: 19.99 $", "<", 4),
    ("The rent is $800.", "The rent is 800 dollars.", ">", 4),
    ("GBP 15", "£15", ">", 4),
    ("We are hiring a C# engineer.", "We are hiring a C++ engineer.", "<", 4),
    ("She got an A+ in chemistry.", "She got an A- in chemistry.", "<", 4),
    ("Experience with .NET required", "Experience with NET required", "<", 4),
    ("Cancel my Disney+ account", "Cancel my Disney account", "<", 4),
    ("I write C# at work.", "I write C sharp at work.", ">", 4),
    ("Just saw the results 😀", "Just saw the results 😢", "<", 4),
    ("My day so far ❤️", "My day so far 💔", "<", 4),
    ("🐶", "🚀", "<", 2),
    ("Sales this month 📈", "Sales this month 📉", "<", 4),
    ("Great service :)", "Great service :(", "<", 4),
    ("Well done 👍🏽", "Well done 👍", ">", 4),
    ("Thanks for the help 😊", "Thanks for the help", ">", 4),
    ("🌧", "🎂", "<", 2),
    ("สวัสดี", "ขอบคุณ", "<", 2.5),
    ("பள்ளி", "கடல்", "<", 2.5),
    ("猫在睡觉", "股票下跌", "<", 2.5),
    ("მთა მაღალია", "წიგნი ძველია", "<", 2.5),
    ("Поезд опоздал на час", "Мы купили свежий хлеб", "<", 2),
    ("Поезд сегодня опоздал на целый час", "Сегодня поезд опоздал на целый час", ">", 4),
    ("The sign said ᚠᚢᚦ", "The sign said ᛗᛚᛟ", "<", 4),
    ("x", "y", "<", 2),
    ("m", "n", "<", 2),
    ("Take vitamin C daily.", "Take vitamin D daily.", "<", 4),
    ("The answer is (c).", "The answer is (d).", "<", 4),
    ("0.25", "1/4", ">", 4),
    ("1k", "1000", ">", 4),
    ("Add 1½ cups of flour.", "Add 1.5 cups of flour.", ">", 4),
    ("Half of the class passed.", "50% of the class passed.", ">", 4),
    ("a dozen", "12", ">", 4),
    (".75", "0.750", ">", 4),
    ("The salary is 85k.", "The salary is 85,000.", ">", 4),
    ("1/2", "1/3", "<", 4),
    ("The video has 5k views.", "The video has 5M views.", "<", 4),
    ("Send me an e-mail.", "Send me an email.", ">", 4),
    ("colour", "color", ">", 4),
    ("Wi-Fi keeps dropping", "WiFi keeps dropping", ">", 4),
    ("grey tyres", "gray tires", ">", 4),
    ("Fix the ReadOnly flag", "Fix the read-only flag", ">", 4),
    ("non-blocking socket", "nonblocking socket", ">", 4),
    ("COVID-19 test", "covid19 test", ">", 4),
    ("I did not recieve the pakage", "I did not receive the package", ">", 4),
    ("the pritner is ofline", "the printer is offline", ">", 4),
    ("mitochondria", "mitocondria", ">", 4),
    ("Whre is my ordr?", "Where is my order?", ">", 4),
    ("teh car wont start", "the car won't start", ">", 4),
    ("elefant", "elephant", ">", 4),
    ("restaraunt", "restaurant", ">", 4),
]


@pytest.mark.parametrize(
    "name",
    ["basic", *(pytest.param(name, marks=pytest.mark.real) for name in ("fast", "balanced"))],
)
def test_details_change_the_score_and_spellings_do_not(name):
    scores = sts.load(name).predict([case[:2] for case in CASES], workers=1)
    wrong = [
        (first, second, score)
        for (first, second, side, bound), score in zip(CASES, scores, strict=True)
        if (score < bound) != (side == "<")
    ]
    assert not wrong
